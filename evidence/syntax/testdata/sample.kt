package shop

const val LIMIT = 10

/** A cart. */
class Cart(private val owner: String) : Base() {
    var count = 0

    @Pure
    fun total(): Int {
        val local = 1
        return items.sumOf { it.price }
    }

    companion object {
        fun open() = Cart("")
    }
}

enum class State { OPEN, PAID }

fun Cart.isEmpty() = count == 0
