extern "C" {
namespace shop {

class EXPORT Cart : public Base {
  OBJECT_MACRO

 public:
  Cart(int count) : count_(count) {}
  int Total() const NOEXCEPT GUARDED;

 private:
  std::vector<int> items_;
};

WARN_UNUSED CALL int Cart::Total() const NOEXCEPT {
  EACH(item) { sum(item); }
}

}
}
