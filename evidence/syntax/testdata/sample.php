<?php
namespace Shop;

/** A cart. */
final class Cart extends Base
{
    const LIMIT = 10;
    /** In cents. */
    private int $sum = 0;

    #[Pure]
    public function total(): int
    {
        return array_sum(array_map(function ($item) {
            return $item->price;
        }, $this->items));
    }
}

function open(): Cart { return new Cart(); }
