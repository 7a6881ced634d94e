<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

use Probe\Worker\Coverage\Driver;

/** What this PHP can do, and which files made it so. */
final class Runtime
{
    private const FORK_FUNCTIONS = [
        'pcntl_fork', 'pcntl_waitpid', 'pcntl_signal', 'pcntl_signal_dispatch', 'posix_setpgid', 'posix_kill',
    ];

    /** @return array<string, string> what makes this PHP behave as it does, apart from the opcache that Probe sets up */
    public static function identity(): array
    {
        $extensions = array_diff(get_loaded_extensions(), ['Zend OPcache']);
        sort($extensions);
        $settings = array_filter(ini_get_all(null, false) ?: [], static fn (string $name): bool => ! str_starts_with($name, 'opcache.'), ARRAY_FILTER_USE_KEY);

        return [
            'version' => PHP_VERSION.' '.PHP_OS_FAMILY,
            'extensions' => implode(' ', array_map(static fn (string $name): string => strtr($name.'-'.phpversion($name), ' ', '_'), $extensions)),
            'settings' => hash('xxh3', serialize($settings)),
        ];
    }

    /** @return array<string, mixed> */
    public static function describe(): array
    {
        $scanned = array_map(trim(...), explode(',', (string) php_ini_scanned_files()));
        $scanDirs = explode(PATH_SEPARATOR, getenv('PHP_INI_SCAN_DIR').PATH_SEPARATOR.PHP_CONFIG_FILE_SCAN_DIR);
        $iniCandidates = [dirname(PHP_BINARY).'/php.ini', PHP_CONFIG_FILE_PATH.'/php.ini'];

        return [
            'version' => PHP_VERSION,
            'version_id' => PHP_VERSION_ID,
            'extensions' => get_loaded_extensions(),
            'can_fork' => array_filter(self::FORK_FUNCTIONS, function_exists(...)) === self::FORK_FUNCTIONS,
            'opcache' => ScriptCache::isOn(),
            'opcache_loadable' => ! extension_loaded('Zend OPcache') && is_file(ini_get('extension_dir').'/opcache.so'),
            'plain_jit' => self::plainRunHasJit([(string) php_ini_loaded_file(), ...$scanned]),
            'binary' => PHP_BINARY,
            'compiler' => FileCache::isOn() ? FileCache::compiler() : '',
            'drivers' => Driver::describe(),
            'files' => array_values(array_filter([
                PHP_BINARY, php_ini_loaded_file(), getenv('PHPRC'), ...$iniCandidates, ...$scanned, ...$scanDirs,
            ])),
        ];
    }

    /**
     * Settings for the JIT are inert while opcache is off, as it is by default on the command line. Probe's own flags hide that, so this reads the files.
     *
     * @param  list<string>  $iniFiles
     */
    private static function plainRunHasJit(array $iniFiles): bool
    {
        $settings = array_merge(...array_map(static fn (string $file): array => is_file($file) ? (@parse_ini_file($file) ?: []) : [], $iniFiles));

        return ! empty($settings['opcache.enable_cli']) && ! empty($settings['opcache.enable'] ?? true)
            && (! empty($settings['opcache.jit']) || ! empty($settings['opcache.jit_buffer_size']));
    }
}
