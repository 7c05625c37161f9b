describe.only("cart", () => { // want focused-test
  beforeEach(() => reset());

  it("should expect nothing", () => { // want test-without-assertion
    render(<Cart />);
  });

  it("finds", async () => {
    await screen.findByText("Total");
  });

  it.skip("later", () => {}); // want skipped-test

  test.each([1, 2])("waits %d", async (n) => {
    await new Promise((done) => setTimeout(done, 500)); // want fixed-wait
    await new Promise((done) => setTimeout(done, 0));
    expect(total(Math.random())).toBe(n); // want randomness
    expect(expired(new Date(0))).toBe(true);
    expect(expired(new Date())).toBe(false); // want time-dependence
  });

  it("adds", () => {
    expect(total()).toBe(1);
  });

  it("adds again", () => { // want duplicate-test-body
    expect(total()).toBe(1);
  });

  describe("with other set-up", () => {
    it("adds", () => {
      expect(total()).toBe(1);
    });
  });
});

test("ava", (t) => {
  t.is(total(), 1);
});
