<?php

declare(strict_types=1);

use App\Door;
use PHPUnit\Framework\TestCase;

final class DoorTest extends TestCase
{
    public function test_open(): void
    {
        $door = new Door(new ArrayObject, new ArrayObject);
        $this->assertSame('open', $door->open('staff', true, true));
        $this->assertSame('shut', $door->open('visitor', false, false));
        try {
            $door->open('', true, true);
        } catch (DomainException) {
        }
    }

    public function test_floors(): void
    {
        $door = new Door(new ArrayObject, new ArrayObject);
        $this->assertSame(['basement', 'ground', 'upstairs'], array_map($door->floorName(...), [-1, 0, 1]));
    }
}
