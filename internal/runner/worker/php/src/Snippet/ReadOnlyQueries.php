<?php

declare(strict_types=1);

namespace Probe\Worker\Snippet;

use Illuminate\Database\Connection;
use PDO;
use PDOException;
use Probe\Worker\Confine\Commits;
use Probe\Worker\Confine\Native\Hold;
use Throwable;

/**
 * Runs queries in a read-only transaction. A `select` may write, through a view or a function, and no rollback takes back nextval().
 * Only the server can tell, so it is made to refuse. Use it before the snippet starts, since it rolls back a transaction that is open.
 */
final class ReadOnlyQueries
{
    /** @var array<int, array{PDO, bool}> each object that is in a read-only transaction, and whether it was in another before */
    private array $open = [];

    /** Whether the SQL is one query, which writes no file, for a database that can be kept from writing. */
    public static function canRun(string $sql, string $driver): bool
    {
        return (in_array($driver, ['sqlite', 'pgsql'], true) || Commits::isMySql($driver))
            && preg_match('/^[\s(]*+(select|show|describe)\b/i', $sql) === 1
            && preg_match('/;\s*\S|\binto\b/i', Commits::codeOf($sql, $driver)) === 0;
    }

    /**
     * @param  array<mixed>  $bindings
     * @return array<mixed>
     */
    public function select(Connection $connection, string $sql, array $bindings): array
    {
        // No query of SQLite's can write.
        if ($connection->getDriverName() !== 'sqlite') {
            $this->begin($connection->getPdo());
        }
        try {
            return $connection->select($sql, $bindings, false);
        } catch (Throwable $error) {
            // PostgreSQL takes no more queries in a transaction once one has failed.
            $this->end();

            throw $error;
        }
    }

    /** Leaves each connection as it was found. */
    public function end(): void
    {
        [$open, $this->open] = [$this->open, []];
        foreach ($open as [$pdo, $wasInTransaction]) {
            try {
                Hold::suspended(static fn (): bool => $pdo->exec('rollback') !== false && $wasInTransaction && $pdo->beginTransaction());
            } catch (PDOException) {
                // The connection is gone, and its transaction with it.
            }
        }
    }

    /** MySQL cannot make a transaction read-only once it has begun. */
    private function begin(PDO $pdo): void
    {
        if (isset($this->open[spl_object_id($pdo)])) {
            return;
        }
        Hold::suspended(function () use ($pdo): void {
            $wasInTransaction = $pdo->inTransaction();
            if ($wasInTransaction) {
                $pdo->rollBack();
            }
            $this->open[spl_object_id($pdo)] = [$pdo, $wasInTransaction];
            $pdo->exec('start transaction read only');
        });
    }
}
