<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Illuminate\Container\Container;
use Illuminate\Database\Connection;
use Illuminate\Database\SQLiteConnection;
use Illuminate\Events\Dispatcher;
use Probe\Worker\Servers\Databases;

/** Whether an image may stand in for a migration in the app as it is now, whatever the migrations do. */
final class Fitness
{
    private const IN_USE = 'finds the database in use before it migrates: write to it only after the migration';

    /** The reason, with the test's class as its subject. */
    public static function objection(Container $app, Request $request, Databases $databases): ?string
    {
        $connection = $app['db']->connection();
        $other = $request->options['--database'] ?? $connection->getName();
        $objection = match (true) {
            $other !== $connection->getName() => "migrates the connection $other: make that the default",
            ! Fakes::dispatcher($app) instanceof Dispatcher => 'replaces the event dispatcher before it migrates: use Event::fake()',
            $request->alwaysReal && (Fakes::services($app) !== [] || $connection->logging()) => 'fakes a service or logs queries before it migrates: query the database first',
            $connection instanceof SQLiteConnection => self::ofSqlite($connection, $request->command),
            ! $databases->owns($connection->getDatabaseName()) => 'migrates a database that is not the runner\'s own: use SQLite, PostgreSQL, MySQL or MariaDB',
            $request->command !== 'migrate:fresh' || $connection->getPdo()->inTransaction() => self::IN_USE,
            default => null,
        };

        return $objection === null ? null : $request->subject()." $objection";
    }

    /** A connection in memory that has been migrated before has that migration's pragmas, so another would seem to set none. */
    public static function startsClean(Connection $connection): bool
    {
        return ! Copiers::isInMemory($connection) || SqliteImage::objects($connection->getPdo()) === [];
    }

    /** An image stands for a migration only where that starts from nothing. */
    private static function ofSqlite(Connection $connection, string $command): ?string
    {
        try {
            $objects = SqliteImage::objects($pdo = $connection->getPdo());
        } catch (\Exception) {
            return 'cannot open the database file before it migrates: create the file';
        }
        $wiped = $command === 'migrate:fresh'
            && in_array(Migration::table($connection), array_column($objects, 1), true)
            && (! Copiers::isInMemory($connection) || ! in_array('view', array_column($objects, 0), true));

        return ($objects === [] || $wiped) && ! $pdo->inTransaction() ? null : self::IN_USE;
    }
}
