namespace shop {

template <class T>
class Cart : public Base {
 public:
  Cart(int count) : count_(count) {}
  const T &First() const;
  bool operator<(const Cart &other) { return true; }

 private:
  int count_;
};

// First needs an item.
template <class T>
const T &Cart<T>::First() const {
  auto pick = [](int i) { return i; };
  return items[pick(0)];
}

}  // namespace shop
