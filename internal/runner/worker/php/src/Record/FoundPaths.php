<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

/**
 * Lists the paths that a recorded test has found. PHP caches such an answer, so a loop that waits for the path to change may never end.
 * The runner needs the list only after a timeout, so it goes to a scratch file, and not through events that would each wake the runner.
 *
 * It must be used on PHP's own file:// wrapper.
 */
final class FoundPaths
{
    /** A test may make files without end. The last entry then has an empty path, which stands for any other. */
    private const MAX_ENTRIES = 10_000;

    /** @var array<string, true> */
    private array $entries = [];

    /** @var resource|false */
    private mixed $file;

    public function __construct(string $scratch)
    {
        $this->file = @fopen("$scratch/found", 'ae');
    }

    /** @param int $mode that of stat(2) */
    public function add(string $path, int $mode): void
    {
        $count = count($this->entries);
        // A test may have closed every stream.
        if ($count > self::MAX_ENTRIES || isset($this->entries["$mode $path"]) || ! is_resource($this->file)) {
            return;
        }
        $this->entries["$mode $path"] = true;
        @fwrite($this->file, $count < self::MAX_ENTRIES ? "$mode $path\0" : "$mode \0");
    }
}
