<?php

declare(strict_types=1);

namespace App;

final class Basket
{
    /** @param list<int> $prices in cents */
    public function __construct(private readonly array $prices) {}

    /** Orders of 50.00 and more ship free. */
    public function shipping(): int
    {
        return array_sum($this->prices) >= 5000 ? 0 : 495;
    }

    public function dearest(): int
    {
        $dearest = 0;
        foreach ($this->prices as $price) {
            if ($price > $dearest) {
                $dearest = $price;
            }
        }

        return $dearest;
    }

    public function total(int $voucher): int
    {
        return max(0, array_sum($this->prices) - $voucher);
    }

    public function hasGift(): bool
    {
        $found = false;
        foreach ($this->prices as $price) {
            if ($price === 0) {
                $found = true;
                break;
            }
        }

        return $found;
    }
}
