<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use RuntimeException;

/** Takes and loads images of a connection's database. There is one kind for each driver. */
interface Copier
{
    /** @return array<mixed> the connection's own settings */
    public function connectionState(): array;

    /** @return iterable<string, string> every value of every row, as text, with its table as the key */
    public function values(string $exceptTable): iterable;

    /**
     * @param  string  $name  the image's
     * @param  array<mixed>  $stateBefore  what connectionState() gave before the migration
     * @return array<string, mixed>
     *
     * @throws RuntimeException if the database cannot be copied
     */
    public function take(string $name, array $stateBefore): array;

    /**
     * Makes the database what it was when the copy was taken, and reports whether it could.
     *
     * @param  array<string, mixed>  $copy
     */
    public function load(array $copy): bool;
}
