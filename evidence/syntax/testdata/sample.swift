import Foundation

/// A cart.
final class Cart: Base {
    var count = 0

    @discardableResult
    func total(of items: [Item]) -> Int {
        if items.isEmpty { return 0 }
        return items.map { $0.price }.reduce(0, +)
    }
}
