<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

use Closure;
use Probe\Worker\Hook\Hooks;

/**
 * At each boot, Ignition looks in the user's home folder for the theme and the editor of its error page.
 * That would tie every record to one user, so the look is left out where it would find nothing.
 */
final class ErrorPage
{
    public static function install(Hooks $hooks): void
    {
        $hooks->around('Spatie\Ignition\Config\FileConfigManager', 'initPathFromEnvironment', static function (Closure $original): mixed {
            $hasSettings = FileStream::unseen(static fn (): bool => file_exists(getenv('HOME').'/.ignition.json'));

            return $hasSettings ? $original() : '';
        }, required: false);
    }
}
