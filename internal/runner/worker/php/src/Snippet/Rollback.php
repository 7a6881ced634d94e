<?php

declare(strict_types=1);

namespace Probe\Worker\Snippet;

use Closure;
use Illuminate\Container\Container;
use Illuminate\Database\Connection;
use Illuminate\Database\DatabaseTransactionsManager;
use Illuminate\Foundation\Application;
use PDO;
use Probe\Worker\Confine\Commits;
use Probe\Worker\Confine\Native\Hold;
use Probe\Worker\Confine\Native\Rewriter;
use Probe\Worker\Hook\Hooks;
use Throwable;

/** Keeps each of Laravel's connections inside a transaction that the snippet cannot commit. */
final class Rollback
{
    public const ADVICE = 'Set `isolate: false` to keep a snippet\'s changes.';

    private const TRANSACTIONS = 'Illuminate\Database\Concerns\ManagesTransactions';

    /** It is null while no connection is to be held. */
    private ?DatabaseTransactionsManager $manager = null;

    /** @var (Closure(Connection): bool)|null */
    private ?Closure $spares = null;

    private bool $opening = false;

    private bool $booting = false;

    /** @var array<int, Connection> */
    private array $held = [];

    public function __construct(Hooks $hooks)
    {
        Rewriter::install($hooks->taps());
        $hooks->around('Illuminate\Database\Connectors\ConnectionFactory', 'make', fn (Closure $original, array $arguments): mixed => $this->hold($original(...$arguments)));
        // A driver from DB::extend() need not use the factory, nor be one for SQL.
        $hooks->around('Illuminate\Database\DatabaseManager', 'makeConnection', function (Closure $original, array $arguments): mixed {
            $connection = $original(...$arguments);

            return $connection instanceof Connection && $connection->getRawPdo() !== null ? $this->hold($connection) : $connection;
        }, required: false);
        $hooks->around(self::TRANSACTIONS, 'beginTransaction', function (Closure $original, array $arguments, object $connection): void {
            if ($this->holds($connection)) {
                $this->open($connection);
            }
            $original();
        });
        $hooks->around(self::TRANSACTIONS, 'commit', function (Closure $original, array $arguments, object $connection): void {
            if (! $this->holds($connection) || $connection->transactionLevel() > 1) {
                $original();
                $this->runCommitCallbacks($connection);
            }
        });
        $hooks->around(self::TRANSACTIONS, 'transaction', function (Closure $original, array $arguments, object $connection): mixed {
            $result = $original(...$arguments);
            $this->runCommitCallbacks($connection);

            return $result;
        });
        $hooks->around(self::TRANSACTIONS, 'rollBack', function (Closure $original, array $arguments, object $connection): void {
            $original(...$arguments);
            // This is for code that has the PDO. Laravel's level stays 0, since code may roll back until it is.
            $pdo = $this->holds($connection) ? $connection->getRawPdo() : null;
            if ($pdo instanceof PDO && ! $pdo->inTransaction()) {
                Hold::suspended($pdo->beginTransaction(...));
            }
        });
        $hooks->around('Illuminate\Database\Schema\SQLiteBuilder', 'refreshDatabaseFile', function (Closure $original, array $arguments): mixed {
            return $this->manager === null ? $original(...$arguments) : throw Hold::refusal('Emptying an SQLite file');
        }, required: false);
    }

    /** @param (Closure(Connection): bool)|null $spares chooses those whose changes stay */
    public function begin(?Closure $spares = null): void
    {
        Hold::$advice = self::ADVICE;
        $this->spares = $spares;
        $this->holdAll();
        Container::getInstance()->instance('db.transactions', $this->manager);
    }

    /**
     * Rolls back what the work writes, and then lets the connections go.
     *
     * @param  Closure(Connection): bool  $spares  chooses those whose changes stay
     * @param  bool  $sparesOwn  whether changes through the code's own PDO objects stay
     */
    public function around(Closure $work, Closure $spares, bool $sparesOwn = false): void
    {
        $advice = Hold::$advice;
        Hold::$advice ??= $sparesOwn ? null : self::ADVICE;
        $this->spares = $spares;
        $this->holdAll();
        try {
            $work();
        } finally {
            $this->end();
            Hold::$advice = $advice;
            [$held, $this->held, $this->manager, $this->spares] = [$this->held, [], null, null];
            foreach ($held as $connection) {
                $connection->disconnect();
                $connection->setTransactionManager(Container::getInstance()['db.transactions']);
            }
        }
    }

    /**
     * As around(), for work that makes the app.
     *
     * @param  Closure(Connection): bool  $spares
     */
    public function aroundBoot(Closure $boot, Closure $spares): void
    {
        $this->booting = true;
        try {
            $this->around($boot, $spares);
        } finally {
            $this->booting = false;
        }
    }

    /** A server rolls back when the process ends. An SQLite file would be left with a journal. */
    public function end(): void
    {
        Hold::releaseAll();
        foreach ($this->held as $connection) {
            $pdo = $connection->getRawPdo();
            try {
                if ($pdo instanceof PDO && $pdo->inTransaction() && ! Database::isInMemory($connection)) {
                    $pdo->rollBack();
                }
            } catch (Throwable) {
                // The connection is gone, and its transaction with it.
            }
            // A destructor may yet run a query, which must begin another.
            Closure::bind(static fn (): int => $connection->transactions = 0, null, Connection::class)();
        }
    }

    private function holdAll(): void
    {
        // To the snippet, the level above Probe's own is the outermost.
        $this->manager = new class extends DatabaseTransactionsManager
        {
            public function afterCommitCallbacksShouldBeExecuted(mixed $level): bool
            {
                return $level === 1;
            }
        };
        array_map($this->hold(...), $this->booting ? [] : Container::getInstance()['db']->getConnections());
    }

    private function hold(Connection $connection): Connection
    {
        if ($this->manager === null || $this->holds($connection) || $this->spares?->__invoke($connection)) {
            return $connection;
        }
        $this->held[spl_object_id($connection)] = $connection;
        $waits = fn (): bool => $this->booting && $connection->getDriverName() === 'sqlite';
        $connection->beforeExecuting(function (string $sql) use ($connection, $waits): void {
            if (! $this->holds($connection) || ($waits() && preg_match(Hold::SQLITE_READ, $sql))) {
                return;
            }
            $statement = Database::isInMemory($connection) ? null : Commits::firstIn($sql, $connection->getDriverName());
            if ($statement !== null) {
                throw Hold::refusal("`$statement`");
            }
            $this->open($connection);
        });
        if ($waits()) {
            $pdo = $connection->getRawPdo();
            $connection->setPdo($pdo instanceof Closure ? fn (): ?PDO => $this->holds($connection) ? self::take($pdo()) : $pdo() : self::take($pdo));

            return $connection;
        }
        try {
            $this->open($connection);
        } catch (Throwable) {
            // The first query tries again, and a snippet that has none does not need the server.
        }

        return $connection;
    }

    /** Laravel 8 does not ask the manager which level is the outermost. */
    private function runCommitCallbacks(object $connection): void
    {
        if ($this->manager !== null && $this->holds($connection) && $connection->transactionLevel() === 1 && version_compare(Application::VERSION, '9', '<')) {
            $this->manager->commit((string) $connection->getName(), 2, 1);
        }
    }

    /** @phpstan-assert-if-true =Connection $connection */
    private function holds(object $connection): bool
    {
        return isset($this->held[spl_object_id($connection)]);
    }

    /** Also after the snippet has rolled back or reconnected, or the database has ended the transaction by itself. */
    private function open(Connection $connection): void
    {
        if ($this->opening) {
            return;
        }
        $this->opening = true;
        try {
            Hold::suspended(function () use ($connection): void {
                if ($connection->transactionLevel() <= 0) {
                    $this->enter($connection);
                }
                if ($connection->getDriverName() === 'sqlite' && ! Database::isInMemory($connection)) {
                    Hold::resumeSqlite($connection->getPdo());
                }
            });
            self::take($connection->getPdo());
        } finally {
            $this->opening = false;
        }
    }

    private function enter(Connection $connection): void
    {
        $connection->unsetTransactionManager();
        try {
            $pdo = $connection->getRawPdo();
            if ($pdo instanceof PDO && $pdo->inTransaction()) {
                // This one was begun after a rollback, or by the new connection whose PDO a reconnect took over.
                Closure::bind(static fn (): int => $connection->transactions = 1, null, Connection::class)();
            } else {
                $connection->beginTransaction();
            }
            // A deadlock ends the transaction, and what follows it must not commit.
            if (Commits::isMySql($connection->getDriverName())) {
                $connection->getPdo()->exec('set autocommit = 0');
            }
        } finally {
            if ($this->manager !== null) {
                $connection->setTransactionManager($this->manager);
            }
        }
    }

    /** Code that has the PDO object must not get past the transaction either. */
    private static function take(?PDO $pdo): ?PDO
    {
        if ($pdo !== null) {
            Hold::take($pdo);
        }

        return $pdo;
    }
}
