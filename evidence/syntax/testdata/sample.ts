export interface Item {
  cents: number;
}

@Injectable()
export class Cart<T> {
  /** In cents. */
  @Memo()
  total(): number {
    const price = (item: Item) => {
      return <number>item.cents;
    };
    return sum(this.items.map(price));
  }

  save = async () => {
    await put(this);
  };
}

export const handlers = {
  open(id: string) {
    return id;
  },
  close: function () {
    return 0;
  },
};

export default async function () {
  return 1;
}

describe("Cart", () => {
  it("adds", () => {
    expect(1).toBe(1);
  });
});
