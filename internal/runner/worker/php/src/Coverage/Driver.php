<?php

declare(strict_types=1);

namespace Probe\Worker\Coverage;

/** The extensions that can measure coverage. Each is switched on only as PHP starts. */
final class Driver
{
    /** @return array{pcov: bool, pcov_on: bool, pcov_directory: string, xdebug: bool, xdebug_on: bool} */
    public static function describe(): array
    {
        $directory = get_cfg_var('pcov.directory');

        return [
            'pcov' => extension_loaded('pcov'),
            'pcov_on' => (bool) ini_get('pcov.enabled'),
            'pcov_directory' => is_string($directory) ? $directory : '',
            'xdebug' => extension_loaded('xdebug'),
            'xdebug_on' => in_array('coverage', self::xdebugModes(), true),
        ];
    }

    /** The job's variables are the caller's, but PHPUnit and its isolated tests must see the mode that is in force. */
    public static function exportMode(): void
    {
        $modes = self::xdebugModes();
        if (in_array('coverage', $modes, true)) {
            putenv('XDEBUG_MODE='.($_SERVER['XDEBUG_MODE'] = implode(',', $modes)));
        }
    }

    /** @return list<string> */
    private static function xdebugModes(): array
    {
        return function_exists('xdebug_info') ? xdebug_info('mode') : [];
    }
}
