<?php

declare(strict_types=1);

use PHPUnit\Framework\TestCase;

final class OutputTest extends TestCase
{
    public function test_prints(): void
    {
        for ($left = (int) getenv('BENCH_MEGABYTES'); $left > 0; $left--) {
            echo str_repeat(str_repeat('x', 99)."\n", 10_000);
        }
        $this->assertSame(0, $left);
    }
}
