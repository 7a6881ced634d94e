<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use Closure;
use Illuminate\Container\Container;
use Illuminate\Database\QueryException;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Laravel\Connections;
use Probe\Worker\Prepared\Database\Migration;

/**
 * Helps an app whose providers query tables as it boots, before anything can have migrated the slot's new database.
 * A plain run finds those tables in the configured one, so the job starts again with a copy of that.
 */
final class BootQueries
{
    /** The SQLSTATE for a missing table, on MySQL and on PostgreSQL. */
    private const NO_SUCH_TABLE = ['42S02', '42P01'];

    public static function install(Hooks $hooks, Databases $databases): void
    {
        foreach (['RegisterProviders', 'BootProviders'] as $step) {
            $hooks->around("Illuminate\\Foundation\\Bootstrap\\$step", 'bootstrap', static function (Closure $original, array $arguments) use ($databases): void {
                try {
                    $original(...$arguments);
                } catch (QueryException $error) {
                    if (in_array($error->getCode(), self::NO_SUCH_TABLE, true)) {
                        self::startFromCopy($arguments[0], $databases);
                    }

                    throw $error;
                }
            }, required: false);
        }
    }

    private static function startFromCopy(Container $app, Databases $databases): void
    {
        $config = Redirect::defaultOf($app);
        if ($config === null || ! $databases->owns($config['database'])) {
            return;
        }
        $server = $databases->server($config);
        $table = Migration::table(Connections::manager()->connection());
        // Where the slot's database has been migrated, the table is missing in a plain run too.
        if (! $server->isMigrated($config['database'], $table) && $server->isMigrated($server->configured, $table)) {
            $databases->startAsCopy($config['database']);
            $server->drop($config['database']);
            $databases->restart->because('a provider queries the database as the app boots');
        }
    }
}
