<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use Closure;
use Illuminate\Console\Command;
use Illuminate\Container\Container;
use Illuminate\Database\Connection;
use PDOException;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Laravel\Sql;
use Probe\Worker\Prepared\Database\Migration;

/**
 * A test with no database trait takes the database as it finds it. Where a plain run would find the
 * configured one migrated, the slot's new one is migrated before such a test's first query.
 */
final class Traitless
{
    private const TRAITS = ['RefreshDatabase', 'DatabaseMigrations', 'DatabaseTransactions', 'DatabaseTruncation'];

    private bool $waiting = false;

    public function __construct(Hooks $hooks, private readonly Databases $databases, private readonly UnaskedMigrations $migrations)
    {
        $hooks->around('Illuminate\Testing\ParallelTesting', 'callSetUpTestCaseCallbacks', function (Closure $original, array $arguments): void {
            $original(...$arguments);
            $this->waiting = array_intersect(array_map(class_basename(...), class_uses_recursive($arguments[0])), self::TRAITS) === [];
        }, required: false);
        $hooks->around('Illuminate\Testing\ParallelTesting', 'callTearDownTestCaseCallbacks', function (Closure $original, array $arguments): void {
            $this->waiting = false;
            $original(...$arguments);
        }, required: false);
        $hooks->around('Illuminate\Database\Connectors\ConnectionFactory', 'make', function (Closure $original, array $arguments): mixed {
            $connection = $original(...$arguments);
            $database = $connection->getDatabaseName();
            if ($this->databases->owns($database) && $this->databases->originalOf($database) === null && $connection instanceof Connection && method_exists($connection, 'beforeExecuting')) {
                $connection->beforeExecuting(fn (): null => $this->migrateIfNew($connection));
            }

            return $connection;
        });
    }

    private function migrateIfNew(Connection $connection): null
    {
        [$first, $this->waiting] = [$this->waiting, false];
        if (! $first || $connection->pretending()) {
            return null;
        }
        // A companion is filled by the default database's migrations.
        if ($this->databases->defaultFor($connection->getDatabaseName()) !== $connection->getDatabaseName()) {
            $connection = Container::getInstance()['db']->connection();
        }
        if ($this->databases->owns($connection->getDatabaseName()) && $this->isBlank($connection) && ! self::inCommand() && $this->configuredIsMigrated($connection)) {
            $this->migrations->run();
        }

        return null;
    }

    private function isBlank(Connection $connection): bool
    {
        try {
            $pdo = $connection->getPdo();
        } catch (PDOException) {
            // The query itself is about to say so.
            return false;
        }

        return $pdo !== null && ! $pdo->inTransaction() && $this->databases->isNew($connection->getDatabaseName())
            && ! $connection->getSchemaBuilder()->hasTable(substr(Migration::table($connection), strlen($connection->getTablePrefix())));
    }

    private function configuredIsMigrated(Connection $connection): bool
    {
        $server = $this->databases->server($connection->getConfig());
        try {
            return Sql::query($server->connect($server->configured), 'select 1 from '.$server::quote(Migration::table($connection)))->fetch() !== false;
        } catch (PDOException) {
            return false;
        }
    }

    /** A test that migrates by itself must not have that command started again from within. */
    private static function inCommand(): bool
    {
        $objects = array_column(debug_backtrace(DEBUG_BACKTRACE_PROVIDE_OBJECT | DEBUG_BACKTRACE_IGNORE_ARGS), 'object');

        return array_filter($objects, static fn (object $object): bool => $object instanceof Command && str_starts_with((string) $object->getName(), 'migrate')) !== [];
    }
}
