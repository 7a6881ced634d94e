<?php

declare(strict_types=1);

namespace Probe\Worker\Confine\Native;

use Probe\Worker\Confine\GuardedStream;
use Probe\Worker\Record\FileStream;

/** Gives an extension the overlay's file in place of a real one. Without an overlay, each path stays as it is, unless a mutant's Guard refuses it. */
final class Files
{
    public static function areConfined(): bool
    {
        return FileStream::$overlay !== null;
    }

    public static function areWatched(): bool
    {
        return self::areConfined() || GuardedStream::$guard !== null;
    }

    public static function toRead(string $path): string
    {
        return self::open($path, 'r');
    }

    public static function toChange(string $path): string
    {
        if (! self::areConfined() && $path !== '' && ! str_contains($path, '://')) {
            FileStream::unseen(static fn (): null => GuardedStream::$guard?->openNatively($path));
        }

        return self::open($path, 'c');
    }

    /** As toChange(), for an SQLite database, whose latest commits may be in a log beside it. */
    public static function database(string $path): string
    {
        [$source, $copy] = [self::toRead($path), self::toChange($path)];
        FileStream::unseen(static fn (): bool => $copy !== $source && is_file("$source-wal") && copy("$source-wal", "$copy-wal"));

        return $copy;
    }

    private static function open(string $path, string $mode): string
    {
        $overlay = FileStream::$overlay;

        return $overlay === null || str_contains($path, '://') ? $path : FileStream::unseen(static fn (): string => $overlay->open($path, $mode));
    }
}
