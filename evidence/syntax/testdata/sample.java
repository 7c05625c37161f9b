package shop;

public class Cart {
  private static final int LIMIT = 10;

  Cart() {}

  /** In cents. */
  @Override
  public int total() {
    return items.stream().mapToInt(item -> {
      return item.cents;
    }).sum();
  }

  record Item(int cents) {}
}
