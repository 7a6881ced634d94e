<?php

declare(strict_types=1);

namespace Probe\Worker\Confine;

use Probe\Worker\Protocol\Slot;

/** Tells the paths that may hold the user's data from those that cannot. */
final class Places
{
    /** The second in which the confined process began. */
    public readonly int $began;

    /** @var list<string> */
    private readonly array $disposable;

    public function __construct(public readonly string $root, Slot $slot)
    {
        // The kernel stamps files by a clock that can be a tick behind.
        $this->began = (int) (microtime(true) - 0.02);
        $folders = [$slot->folder, $slot->prepared, $slot->analysesFolder, "$root/storage/logs"];
        $this->disposable = [...$folders, ...array_filter(array_map(realpath(...), $folders))];
    }

    /** An absolute path without dots or doubled slashes. */
    public static function clean(string $path): string
    {
        $clean = '';
        foreach (explode('/', str_starts_with($path, '/') ? $path : getcwd()."/$path") as $part) {
            $clean = match ($part) {
                '', '.' => $clean,
                '..' => rtrim(dirname(realpath($clean ?: '/') ?: $clean), '/'),
                default => "$clean/$part",
            };
        }

        return $clean ?: '/';
    }

    /** The path's own entry in its real folder: a link is not followed. */
    public static function entry(string $path): string
    {
        $path = self::clean($path);

        return rtrim(realpath(dirname($path)) ?: dirname($path), '/').'/'.basename($path);
    }

    /** As realpath(), also for a file that is not there. */
    public static function real(string $path): string
    {
        return realpath($path) ?: self::entry($path);
    }

    /** @param list<string> $folders */
    public static function isUnder(string $path, array $folders): bool
    {
        foreach ($folders as $folder) {
            if (str_starts_with("$path/", "$folder/")) {
                return true;
            }
        }

        return false;
    }

    /** Probe's own folders, the logs and devices. */
    public function isDisposable(string $path): bool
    {
        return self::isUnder($path, $this->disposable) || preg_match('#^/(dev(?!/shm/)|proc|sys)/#', $path);
    }

    /** Whether the path is absent, or was last changed since the process began, as a file from tempnam() is. */
    public function isNew(string $path): bool
    {
        clearstatcache();

        return (! is_link($path) && ! file_exists($path)) || (lstat($path)['ctime'] ?? 0) >= $this->began;
    }
}
