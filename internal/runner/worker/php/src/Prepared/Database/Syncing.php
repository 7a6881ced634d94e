<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Closure;
use Illuminate\Database\Connection;
use Illuminate\Database\Migrations\Migrator;
use PDO;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Laravel\Sql;

/** A fork works on a scratch copy of its SQLite file, so waiting for the disk after each statement of a migration buys nothing. */
final class Syncing
{
    /** Covers every migration, also one that a test runs or rolls back by itself. */
    public static function skipInMigrations(Hooks $hooks): void
    {
        foreach (['runPending', 'rollbackMigrations'] as $method) {
            $hooks->around(Migrator::class, $method, static fn (Closure $original, array $arguments, Migrator $migrator): mixed => self::without(
                $migrator->resolveConnection($migrator->getConnection()),
                static fn (): mixed => $original(...$arguments),
            ), required: false);
        }
    }

    public static function without(Connection $connection, Closure $work): mixed
    {
        $pdo = $connection->getDriverName() === 'sqlite' && ! Copiers::isInMemory($connection) ? $connection->getRawPdo() : null;
        if (! $pdo instanceof PDO || $pdo->inTransaction()) {
            return $work();
        }
        $level = self::level($pdo);
        $pdo->exec('pragma synchronous = 0');
        try {
            return $work();
        } finally {
            self::resume($pdo, $level);
        }
    }

    /** A level that the migration has set by itself stays. */
    private static function resume(PDO $pdo, int $level): void
    {
        if (! $pdo->inTransaction() && self::level($pdo) === 0) {
            $pdo->exec("pragma synchronous = $level");
        }
    }

    private static function level(PDO $pdo): int
    {
        return (int) Sql::query($pdo, 'pragma synchronous')->fetchColumn();
    }
}
