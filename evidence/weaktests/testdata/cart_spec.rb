RSpec.describe Cart do
  it { is_expected.to be_empty }

  it "should do nothing" do # want test-without-assertion
    cart.total
  end

  it "waits", :focus do # want focused-test
    sleep 2 # want fixed-wait
    sleep 0.1 until cart.ready?
    expect(cart.expired?(Time.now)).to be false # want time-dependence
    expect(cart.total(rand(9))).to be_positive # want randomness
  end

  xit "is for later" do # want skipped-test
    cart.total
  end

  it "runs on one platform" do
    skip "paths" if windows?
    cart.total.should eq 1
  end
end

class CartTest < Minitest::Test
  def test_one
    assert_equal 1, cart.total
  end

  def test_two # want duplicate-test-body
    assert_equal 1, cart.total
  end

  def test_later
    skip # want skipped-test
  end
end
