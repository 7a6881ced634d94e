<?php

declare(strict_types=1);

use App\Basket;
use PHPUnit\Framework\TestCase;

final class BasketTest extends TestCase
{
    public function test_shipping(): void
    {
        $this->assertSame(495, (new Basket([1000]))->shipping());
        $this->assertSame(0, (new Basket([4000, 4000]))->shipping());
    }

    public function test_dearest(): void
    {
        $this->assertSame(30, (new Basket([10, 30, 20]))->dearest());
    }

    public function test_total(): void
    {
        $this->assertSame(30, (new Basket([10, 20]))->total(0));
    }

    public function test_gift(): void
    {
        $this->assertTrue((new Basket([0, 10]))->hasGift());
        $this->assertFalse((new Basket([10]))->hasGift());
    }
}
