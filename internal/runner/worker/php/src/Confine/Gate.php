<?php

declare(strict_types=1);

namespace Probe\Worker\Confine;

/** Stands between code and the disk. A file:// wrapper asks it before each operation, with PHP's own wrapper back in place. */
interface Gate
{
    /** The path to open or measure in place of the given one. The mode is fopen()'s; a stat has "r", a touch "a" and a chmod "c". */
    public function open(string $path, string $mode): string;

    /** @return list<string>|false as scandir() does */
    public function entries(string $folder): array|false;

    /**
     * @param  'mkdir'|'rmdir'|'unlink'|'rename'  $operation
     * @param  list<string>  $paths
     * @return bool|null whether it succeeded, or null to have the wrapper do it on the real disk
     */
    public function change(string $operation, array $paths): ?bool;
}
