<?php

declare(strict_types=1);

namespace Probe\Laravel;

use Illuminate\Contracts\Foundation\Application;
use Probe\Coordinator;

/**
 * Starts Probe from an Artisan command as the shell would have.
 *
 * @internal
 */
final class ArtisanCoordinator
{
    public static function of(Application $app): Coordinator
    {
        $variables = DotenvVariables::removeFrom(getenv(), $app);
        // Artisan exports these for itself.
        unset($variables['SHELL_VERBOSITY'], $variables['COLUMNS'], $variables['LINES']);

        return new Coordinator(self::folder($app), $variables);
    }

    /** Artisan means its own app, wherever it is called from. */
    private static function folder(Application $app): string
    {
        $root = (string) realpath($app->basePath());
        $current = (string) getcwd();

        return str_starts_with("$current/", "$root/") ? $current : $root;
    }
}
