<?php

declare(strict_types=1);

use PHPUnit\Framework\Attributes\DataProvider;
use PHPUnit\Framework\TestCase;

final class DataSetsTest extends TestCase
{
    /** @return list<array{int}> */
    public static function numbers(): array
    {
        return array_map(static fn (int $number): array => [$number], range(1, (int) getenv('BENCH_DATA_SETS')));
    }

    #[DataProvider('numbers')]
    public function test_number(int $number): void
    {
        $this->assertNotSame((int) getenv('BENCH_RED_SET'), $number);
    }
}
