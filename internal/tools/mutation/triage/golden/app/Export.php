<?php

declare(strict_types=1);

namespace App;

use Closure;

final class Export
{
    /** Any size from some hundreds to some thousands is about as fast. */
    private const ROWS_PER_WRITE = 500;

    /**
     * @param  list<string>  $rows
     * @param  Closure(string): void  $write
     */
    public function run(array $rows, Closure $write): void
    {
        foreach (array_chunk($rows, self::ROWS_PER_WRITE) as $chunk) {
            $write(implode("\n", $chunk)."\n");
        }
    }

    /** A heading for the operator's console. */
    public function banner(string $title): string
    {
        return $title."\n".str_repeat('-', 72);
    }

    /** How many pages the rows fill. */
    public function pages(int $rows, int $perPage): int
    {
        return (int) ceil($rows / $perPage);
    }

    /** @param array{separator?: string} $options */
    public function separator(array $options): string
    {
        return isset($options['separator']) ? $options['separator'] ?? ',' : ';';
    }
}
