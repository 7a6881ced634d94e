<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use Closure;
use Illuminate\Console\Command;
use Illuminate\Database\Connection;
use Illuminate\Testing\ParallelTesting;
use Probe\Worker\Hook\Hooks;
use RuntimeException;

/**
 * Stops the first write to another configured database, and has the job start again with the slot's own in its place.
 * One that a migration writes to becomes a companion, which the migrations fill. One that only tests write to is copied.
 */
final class ForeignWrites
{
    /** SQL that changes no data. Anything else is taken for a write. */
    public const READ = '/^(?:[\s(]|\/\*(?![!M]).*?\*\/)*+(select\b(?!.*\binto\b)|show\b|desc(ribe)?\b|explain\s+select\b|set\b|with\b(?!.*\b(insert|update|delete|merge)\b))/is';

    public function __construct(Hooks $hooks, private readonly Databases $databases, private readonly Redirect $redirect)
    {
        $hooks->around('Illuminate\Database\Connectors\ConnectionFactory', 'make', function (Closure $original, array $arguments): mixed {
            $connection = $original(...$arguments);
            if ($connection instanceof Connection && $this->isForeign($connection) && method_exists($connection, 'beforeExecuting')) {
                $connection->beforeExecuting(fn (string $sql): null => preg_match(self::READ, $sql) || $connection->pretending() ? null : $this->beforeWrite($connection));
            }

            return $connection;
        });
    }

    /** Code is about to use the connection in a way that shows no statement. */
    public function mayWrite(Connection $connection): void
    {
        if ($this->isForeign($connection)) {
            $this->beforeWrite($connection);
        }
    }

    private function isForeign(Connection $connection): bool
    {
        $database = $connection->getDatabaseName();

        return $connection->getDriverName() !== 'sqlite' && ($this->redirect->isShared($database) || $this->databases->originalOf($database) !== null);
    }

    private function beforeWrite(Connection $connection): null
    {
        $database = (string) $connection->getDatabaseName();
        $callers = array_column(debug_backtrace(DEBUG_BACKTRACE_PROVIDE_OBJECT | DEBUG_BACKTRACE_IGNORE_ARGS), 'object');
        $migrates = array_filter($callers, static fn (object $caller): bool => $caller instanceof Command && str_starts_with((string) $caller->getName(), 'migrate')) !== [];
        $unasked = array_filter($callers, static fn (object $caller): bool => $caller instanceof ParallelTesting || $caller instanceof Traitless) !== [];
        if (! in_array($connection->getDriverName(), Server::DRIVERS, true)) {
            return $migrates && $unasked
                ? throw new RuntimeException("Probe will not let a migration write to $database, since it cannot give each runner such a database. Point the connection {$connection->getName()} at SQLite, PostgreSQL, MySQL or MariaDB when testing.")
                : null;
        }
        [$default, $original] = [$this->redirect->configuredDefault(), $this->databases->originalOf($database)];
        if ($default !== null && $default !== $original && ($migrates || self::seedsNewDatabase())) {
            $this->databases->companions->add($default, $original ?? $database);
            $this->databases->restart->because("a migration writes to the database $database");
        }
        if ($original === null) {
            $this->databases->copies->add($database);
            // The tests so far will run again, and must not find what they have committed.
            $this->databases->spoilAll();
            $this->databases->restart->because("a test writes to the database $database");
        }

        return null;
    }

    private static function seedsNewDatabase(): bool
    {
        return preg_grep('/^callSetUpTestDatabase/', array_column(debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS), 'function')) !== [];
    }
}
