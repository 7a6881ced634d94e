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
 * A slot's database starts empty, so migrations run there that a plain run would never repeat. This stops their first
 * write to another configured database, makes that one a companion, and has the job start again with it redirected.
 */
final class ForeignWrites
{
    /** SQL that changes no data. Anything else is taken for a write. */
    private const READ = '/^[\s(]*(select\b(?!.*\binto\b)|show\b|describe\b|set\b|with\b(?!.*\b(insert|update|delete|merge)\b))/is';

    public function __construct(Hooks $hooks, private readonly Slot $slot, private readonly Redirect $redirect)
    {
        $hooks->around('Illuminate\Database\Connectors\ConnectionFactory', 'make', function (Closure $original, array $arguments): mixed {
            $connection = $original(...$arguments);
            if ($this->redirect->isShared($connection->getDatabaseName()) && method_exists($connection, 'beforeExecuting')) {
                $connection->beforeExecuting(fn (string $sql): null => $this->check($connection, $sql));
            }

            return $connection;
        });
    }

    private function check(Connection $connection, string $sql): null
    {
        $database = (string) $connection->getDatabaseName();
        if (preg_match(self::READ, $sql) || $connection->pretending() || $connection->getDriverName() === 'sqlite') {
            return null;
        }
        $callers = array_column(debug_backtrace(DEBUG_BACKTRACE_PROVIDE_OBJECT | DEBUG_BACKTRACE_IGNORE_ARGS), 'object');
        $migrates = array_filter($callers, static fn (object $caller): bool => $caller instanceof Command && str_starts_with((string) $caller->getName(), 'migrate')) !== [];
        $unasked = array_filter($callers, static fn (object $caller): bool => $caller instanceof ParallelTesting || $caller instanceof Traitless) !== [];
        if (! in_array($connection->getDriverName(), Server::DRIVERS, true)) {
            return $migrates && $unasked
                ? throw new RuntimeException("Probe will not let a migration write to $database, since it cannot give each runner such a database. Point the connection {$connection->getName()} at SQLite, PostgreSQL, MySQL or MariaDB when testing.")
                : null;
        }
        if ($migrates || self::seedsNewDatabase()) {
            $this->slot->companions->add($this->redirect->configuredDefault(), $database);
            $this->slot->restart->because("a migration writes to the database $database");
        }

        return null;
    }

    private static function seedsNewDatabase(): bool
    {
        return preg_grep('/^callSetUpTestDatabase/', array_column(debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS), 'function')) !== [];
    }
}
