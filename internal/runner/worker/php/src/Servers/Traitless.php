<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use Closure;
use Illuminate\Console\Command;
use Illuminate\Container\Container;
use Illuminate\Database\Connection;
use PDOException;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Laravel\Connections;
use Probe\Worker\Prepared\Database\Migration;
use Throwable;

/**
 * Makes the slot's database ready for a test with no database trait, before that test first uses it or starts a program that may.
 * Where a plain run would find the configured one migrated, the slot's new one is migrated.
 */
final class Traitless
{
    /** The class of the running test, until the database is ready for it. */
    private ?TestClass $waiting = null;

    /** Why the database could not be made ready for a program. Only a query shows that the test needs it. */
    private ?Throwable $failure = null;

    public function __construct(
        Hooks $hooks,
        private readonly Databases $databases,
        private readonly UnaskedMigrations $migrations,
        private readonly Baseline $baseline,
        TestClasses $classes,
        private readonly UnseenUses $unseen,
        private readonly Leaks $leaks,
    ) {
        $hooks->around('Illuminate\Testing\ParallelTesting', 'callSetUpTestCaseCallbacks', function (Closure $original, array $arguments) use ($classes): void {
            $original(...$arguments);
            $class = $this->databases->owns(Redirect::defaultOf(Container::getInstance())['database'] ?? null) ? $classes->named($arguments[0]::class) : null;
            [$this->waiting, $this->failure] = [$class?->hasNoTrait() ? $class : null, null];
            if ($this->waiting !== null) {
                $this->unseen->await($this->waiting, $this->beforeUnseenUse(...));
            }
        }, required: false);
        $hooks->around('Illuminate\Testing\ParallelTesting', 'callTearDownTestCaseCallbacks', function (Closure $original, array $arguments): void {
            [$this->waiting, $this->failure] = [null, null];
            $this->unseen->stop();
            $original(...$arguments);
        }, required: false);
        $hooks->around('Illuminate\Database\Connectors\ConnectionFactory', 'make', function (Closure $original, array $arguments): mixed {
            $connection = $original(...$arguments);
            $database = $connection->getDatabaseName();
            if ($this->databases->owns($database) && $this->databases->originalOf($database) === null && $connection instanceof Connection && method_exists($connection, 'beforeExecuting')) {
                $connection->beforeExecuting(fn (): null => $this->beforeQuery($connection));
            }

            return $connection;
        });
    }

    private function beforeQuery(Connection $connection): null
    {
        if ($this->failure !== null) {
            throw $this->failure;
        }
        if ($this->waiting !== null && ! $connection->pretending()) {
            $this->prepare($this->waiting, $connection);
        }

        return null;
    }

    private function beforeUnseenUse(): void
    {
        $class = $this->waiting;
        $connection = Connections::manager()->connection();
        if ($class === null || ! $this->databases->owns($connection->getDatabaseName())) {
            return;
        }
        try {
            $this->prepare($class, $connection);
            $this->leaks->expectCommit($connection->getDatabaseName(), $class);
        } catch (Throwable $error) {
            $this->failure = $error;
        }
    }

    private function prepare(TestClass $class, Connection $connection): void
    {
        $this->waiting = null;
        $this->unseen->stop();
        $database = $this->databases->defaultFor($connection->getDatabaseName());
        // A companion is filled by the default database's migrations.
        if ($database !== $connection->getDatabaseName()) {
            $connection = Connections::manager()->connection();
        }
        if (! $this->databases->owns($connection->getDatabaseName()) || ! self::connects($connection)) {
            return;
        }
        $this->baseline->restore($database, $class);
        if ($this->isBlank($connection) && ! self::inCommand() && $this->configuredIsMigrated($connection)) {
            $this->baseline->outdate($database);
            $this->baseline->outsideTransactions($database, $this->migrations->run(...));
        }
    }

    private static function connects(Connection $connection): bool
    {
        try {
            $connection->getPdo();
        } catch (PDOException) {
            // The query itself is about to say so.
            return false;
        }

        return true;
    }

    private function isBlank(Connection $connection): bool
    {
        $table = substr(Migration::table($connection), strlen($connection->getTablePrefix()));

        return $this->databases->isNew($connection->getDatabaseName()) && $this->baseline->unnoticed(static fn (): bool => ! $connection->getSchemaBuilder()->hasTable($table));
    }

    private function configuredIsMigrated(Connection $connection): bool
    {
        $server = $this->databases->server($connection->getConfig());

        return $server->isMigrated($server->configured, Migration::table($connection));
    }

    /** A test that migrates by itself must not have that command started again from within. */
    private static function inCommand(): bool
    {
        $objects = array_column(debug_backtrace(DEBUG_BACKTRACE_PROVIDE_OBJECT | DEBUG_BACKTRACE_IGNORE_ARGS), 'object');

        return array_filter($objects, static fn (object $object): bool => $object instanceof Command && str_starts_with((string) $object->getName(), 'migrate')) !== [];
    }
}
