<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared;

/** Shows by one stat of each that folders have the same entries, or files the same content. It must be used on PHP's own file:// wrapper. */
final class Stamps
{
    /**
     * The stamp of each folder that a listing reads, or null if they cannot vouch for it.
     *
     * @return array<string, list<int>>|null
     */
    public static function ofFolder(string $folder, bool $recursive): ?array
    {
        $stamps = is_dir($folder) && is_readable($folder) && is_executable($folder) ? self::of([$folder]) : null;
        if ($stamps === null) {
            return null;
        }
        foreach (array_diff(scandir($folder, SCANDIR_SORT_NONE), ['.', '..']) as $name) {
            // What a link leads to can come and go while its folder stays the same.
            if (is_link("$folder/$name")) {
                return null;
            }
            $below = $recursive && is_dir("$folder/$name") ? self::ofFolder("$folder/$name", true) : [];
            if ($below === null) {
                return null;
            }
            $stamps += $below;
        }

        return $stamps;
    }

    /**
     * @param  list<string>  $folders
     * @return array<string, list<int>>|null those of ofFolder() for all of them, and all below
     */
    public static function ofTrees(array $folders): ?array
    {
        $stamps = array_map(static fn (string $folder): ?array => self::ofFolder($folder, true), $folders);

        return in_array(null, $stamps, true) ? null : array_merge(...$stamps);
    }

    /**
     * @param  array<string>  $paths
     * @return array<string, list<int>>|null null if one is missing or has just changed
     */
    public static function of(array $paths): ?array
    {
        $stamps = [];
        foreach ($paths as $path) {
            $stamp = self::stamp($path);
            // PHP gives ctime in whole seconds, so what has just changed could change again unnoticed.
            if ($stamp === null || $stamp[0] >= time() - 1) {
                return null;
            }
            $stamps[$path] = $stamp;
        }

        return $stamps;
    }

    /** @param array<string, list<int>> $stamps */
    public static function hold(array $stamps): bool
    {
        foreach ($stamps as $path => $stamp) {
            if (self::stamp($path) !== $stamp) {
                return false;
            }
        }

        return true;
    }

    /**
     * The ctime and identity, since a path can come to lead to another old folder.
     *
     * @return list<int>|null null if nothing is there, or if a stream wrapper of the project's gives no ctime
     */
    private static function stamp(string $path): ?array
    {
        clearstatcache();
        $stat = file_exists($path) ? stat($path) : false;

        return empty($stat['ctime']) ? null : [$stat['ctime'], $stat['dev'], $stat['ino']];
    }
}
