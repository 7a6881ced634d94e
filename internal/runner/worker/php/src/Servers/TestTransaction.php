<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use Illuminate\Database\Connection;
use PDO;
use PDOException;
use Probe\Worker\Laravel\Sql;

/** The transaction that a trait wraps a test in. It carries a sign that ends with it, so that one begun later cannot pass for it. */
final class TestTransaction
{
    private readonly PDO $pdo;

    private readonly bool $isPostgres;

    public function __construct(public readonly Connection $connection)
    {
        $this->pdo = $connection->getPdo();
        $this->isPostgres = $connection->getDriverName() === 'pgsql';
        // After a savepoint, PostgreSQL would refuse a test's own `set transaction`.
        $this->pdo->exec($this->isPostgres ? "set local probe.test = 'on'" : 'savepoint probe_test');
    }

    /** False also where that cannot be told. Call it once, just before the trait rolls back. */
    public function hasLasted(): bool
    {
        if ($this->connection->getRawPdo() !== $this->pdo || $this->connection->transactionLevel() !== 1) {
            return false;
        }
        try {
            return $this->isPostgres
                ? @Sql::query($this->pdo, "select current_setting('probe.test', true)")->fetchColumn() === 'on'
                : @$this->pdo->exec('release savepoint probe_test') !== false;
        } catch (PDOException) {
            return false;
        }
    }
}
