module Shop
  class Cart < Base
    LIMIT = 10

    # In cents.
    def total
      items.sum do |item|
        item.cents
      end
    end

    def self.empty? = true

    scope :open, -> {
      where(closed: false)
    }
  end
end

RSpec.describe Shop::Cart do
  it "adds" do
    expect(cart.total).to eq 0
  end
end
