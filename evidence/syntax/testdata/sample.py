import functools

LIMIT = 10


class Cart:
    """A cart."""

    # Prices are in cents.
    @property
    @functools.cache
    def total(self):
        def price(item):
            return item.cents

        return sum(price(item) for item in self.items)

    async def save(
        self,
    ) -> None:
        text = """
not the end
"""
        await self.store.put(text)


x = 1  # Not about main.
def main(): return Cart()
