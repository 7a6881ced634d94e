<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

use Probe\Worker\Record\FileStream;

/** Opcache's file cache, which the runner fills with the packages' scripts that earlier calls compiled. */
final class FileCache
{
    /** The mtime that the runner gives such an entry. */
    private const RESTORED_AT = 1;

    public static function isOn(): bool
    {
        return (string) ini_get('opcache.file_cache') !== '';
    }

    /** A hash of what the compiler and the optimiser may build into a script: settings, constants, and which functions and classes exist. */
    public static function compiler(): string
    {
        $settings = array_diff_key(ini_get_all(null, false) ?: [], ['opcache.file_cache' => true]);

        return hash('xxh128', serialize([
            $settings, Runtime::identity(), get_loaded_extensions(true), get_defined_constants(), get_defined_functions()['internal'], get_declared_classes(),
        ]));
    }

    /**
     * A restored script needs none of the care that a newly compiled one does. Its warnings reach the first process that loads it.
     *
     * @param  list<string>  $scripts
     * @return list<string>
     */
    public static function withoutRestored(array $scripts): array
    {
        return $scripts === [] || ! self::isOn() ? $scripts : FileStream::unseen(static fn (): array => self::compiledAmong($scripts));
    }

    /**
     * @param  list<string>  $scripts
     * @return list<string>
     */
    private static function compiledAmong(array $scripts): array
    {
        $folder = (string) ini_get('opcache.file_cache');
        // PHP keeps its entries in one folder there, which it names after its build.
        $entries = "$folder/".current(array_diff(@scandir($folder) ?: [], ['.', '..']));
        clearstatcache();

        return array_values(array_filter($scripts, static fn (string $script): bool => ! is_file("$entries$script.bin") || filemtime("$entries$script.bin") !== self::RESTORED_AT));
    }
}
