<?php

declare(strict_types=1);

namespace Probe\Worker\Confine\Native;

use Closure;
use Illuminate\Database\Connectors\Connector;
use LogicException;
use PDO;
use PDOException;
use Probe\Worker\Confine\Commits;
use Probe\Worker\Laravel\Connections;
use Probe\Worker\Laravel\Sql;
use WeakMap;

/**
 * Keeps one PDO object inside a transaction that is never committed. A transaction that the code begins is a savepoint in it.
 * The code's own objects are held while $advice is set. One of Laravel's is held once take() has been called for it.
 */
final class Hold
{
    private const SAVEPOINT = 'savepoint probe_held';

    /** Providers often set pragmas that SQLite refuses inside a transaction, so there it waits for other SQL. */
    public const SQLITE_READ = '/^(\s*+(pragma|select)\b[^;]*+;?)++\s*$/i';

    private const MYSQL_READ = '/^[\s(]*+(select|show|describe|explain)\b[^;]*+;?\s*$/i';

    /** Says how to keep a change on purpose. */
    public static ?string $advice = null;

    /** @var (Closure(string): void)|null sees the SQL of every object, held or not, and throws to refuse it */
    public static ?Closure $inspect = null;

    /** @var (Closure(string): void)|null hears of the SQL that a held object is given */
    public static ?Closure $onStatement = null;

    /** @var WeakMap<PDO, self>|null */
    private static ?WeakMap $all = null;

    private static bool $suspended = false;

    private bool $isTaken = false;

    private bool $isOpen = false;

    private bool $hasSavepoint = false;

    /** @var list<string>|null the MySQL tables whose engine has no transactions */
    private ?array $plainTables = null;

    /** @param int|null $copyOwner the process whose scratch copy of a file the connection leads to */
    private function __construct(private readonly bool $isOwn, private readonly ?int $copyOwner) {}

    /** Notes a new object, and returns the address that it is to connect to. */
    public static function connecting(PDO $pdo, string $dsn): string
    {
        $callers = array_column(debug_backtrace(DEBUG_BACKTRACE_PROVIDE_OBJECT | DEBUG_BACKTRACE_IGNORE_ARGS, 4), 'object');
        $isLaravels = array_filter($callers, static fn (object $caller): bool => $caller instanceof Connector) !== [];
        $isSqlite = str_starts_with($dsn, 'sqlite:');
        $file = $isSqlite ? Connections::sqliteFile(substr($dsn, strlen('sqlite:'))) : null;
        if ($isSqlite && $file === null) {
            return $dsn;
        }
        $token = (string) getenv('UNIQUE_TEST_TOKEN');
        $isSlots = $token !== '' && str_contains($dsn, "_test_$token");
        $opened = $file !== null && ! $isLaravels ? Files::database($file) : null;
        $copy = Files::areConfined() ? $opened : null;
        if (! $isSqlite && ! $isLaravels && ! $isSlots) {
            // An address may hold a password.
            Functions::reachDatabase('a database server', hash('xxh128', $dsn));
        }
        /** @var WeakMap<PDO, self> $all */
        $all = self::$all ?? new WeakMap;
        self::$all = $all;
        $all[$pdo] = new self(! $isLaravels && ! $isSlots, $copy === null ? null : (int) getmypid());

        return $copy === null ? $dsn : "sqlite:$copy";
    }

    /** An object is about to run or prepare SQL. */
    public static function sending(PDO $pdo, string $sql): void
    {
        self::$inspect?->__invoke($sql);
        self::on($pdo)?->admit($pdo, $sql);
    }

    /** Null while the object may do as it likes. */
    public static function on(PDO $pdo): ?self
    {
        $hold = self::$suspended ? null : self::$all[$pdo] ?? null;

        return $hold !== null && ($hold->isTaken || ($hold->isOwn && self::$advice !== null && $hold->copyOwner !== getmypid())) ? $hold : null;
    }

    /** Holds an object whose transaction a Laravel connection keeps. */
    public static function take(PDO $pdo): void
    {
        if (isset(self::$all[$pdo])) {
            self::$all[$pdo]->isTaken = true;
        }
    }

    /**
     * Runs work of Probe's own, for which no object is held.
     *
     * @template T
     *
     * @param  Closure(): T  $work
     * @return T
     */
    public static function suspended(Closure $work): mixed
    {
        [$was, self::$suspended] = [self::$suspended, true];
        try {
            return $work();
        } finally {
            self::$suspended = $was;
        }
    }

    /** Rolls back every object's transaction, and lets Laravel's go. */
    public static function releaseAll(): void
    {
        foreach (self::$all ?? [] as $pdo => $hold) {
            if ($hold->isOpen || $hold->isTaken) {
                [$hold->isOpen, $hold->isTaken, $hold->hasSavepoint] = [false, false, false];
                self::suspended(static fn (): null => self::end($pdo));
            }
        }
    }

    public static function refusal(string $what): LogicException
    {
        return new LogicException(rtrim("$what could not be rolled back, so Probe did not run it. ".self::$advice));
    }

    /** Refuses SQL whose effect would last, and sees that the transaction is open for any other. */
    public function admit(PDO $pdo, string $sql): void
    {
        self::$onStatement?->__invoke($sql);
        $driver = (string) $pdo->getAttribute(PDO::ATTR_DRIVER_NAME);
        if (preg_match('/^\s*rollback\s*;?\s*$/i', $sql) || ($driver === 'sqlite' && preg_match(self::SQLITE_READ, $sql))) {
            return;
        }
        $statement = Commits::firstIn($sql, $driver);
        if ($statement !== null) {
            throw self::refusal("`$statement`");
        }
        $table = Commits::isMySql($driver) && ! preg_match(self::MYSQL_READ, $sql) ? $this->plainTableIn($pdo, $sql) : null;
        if ($table !== null) {
            throw self::refusal("A write to $table, whose engine has no transactions,");
        }
        $this->open($pdo);
    }

    public function begin(PDO $pdo): bool
    {
        if ($this->hasSavepoint) {
            throw new PDOException('There is already an active transaction');
        }
        $this->open($pdo);

        return $this->hasSavepoint = self::run($pdo, self::SAVEPOINT);
    }

    public function commit(PDO $pdo): bool
    {
        if (! $this->hasSavepoint) {
            throw self::refusal('A commit on the PDO object');
        }
        $this->hasSavepoint = false;

        return self::run($pdo, 'release '.self::SAVEPOINT);
    }

    public function rollBack(PDO $pdo): bool
    {
        if ($this->hasSavepoint) {
            $this->hasSavepoint = false;

            return self::run($pdo, 'rollback to '.self::SAVEPOINT);
        }
        self::suspended(static fn (): null => self::end($pdo));
        // A statement that was prepared before may yet be executed.
        $this->open($pdo);

        return true;
    }

    /** Null for Laravel's object, since Laravel counts on the real transaction. */
    public function seemsInTransaction(): ?bool
    {
        return $this->isTaken ? null : $this->hasSavepoint;
    }

    /** A conflict clause or a trigger may have rolled back, which PDO does not always know. */
    public static function resumeSqlite(PDO $sqlite): void
    {
        try {
            @$sqlite->exec('begin');
        } catch (PDOException) {
            // The transaction is still open.
        }
    }

    private function open(PDO $pdo): void
    {
        self::suspended(function () use ($pdo): void {
            $driver = (string) $pdo->getAttribute(PDO::ATTR_DRIVER_NAME);
            if (! $pdo->inTransaction()) {
                $pdo->beginTransaction();
            } elseif ($driver === 'sqlite') {
                self::resumeSqlite($pdo);
            }
            // A deadlock ends the transaction, and what follows it must not commit.
            if (! $this->isOpen && Commits::isMySql($driver)) {
                $pdo->exec('set autocommit = 0');
            }
            $this->isOpen = true;
        });
    }

    private function plainTableIn(PDO $pdo, string $sql): ?string
    {
        $this->plainTables ??= self::suspended(static fn (): array => array_column(Sql::rows($pdo, 'select table_name from information_schema.tables'
            ." where table_schema = database() and engine in (select engine from information_schema.engines where transactions = 'NO')"), 0));
        foreach ($this->plainTables as $table) {
            if (preg_match('/(?<![\w$])'.preg_quote($table, '/').'(?![\w$])/i', $sql)) {
                return $table;
            }
        }

        return null;
    }

    private static function run(PDO $pdo, string $sql): bool
    {
        return self::suspended(static fn (): bool => $pdo->exec($sql) !== false);
    }

    private static function end(PDO $pdo): null
    {
        try {
            if ($pdo->inTransaction()) {
                $pdo->rollBack();
            }
        } catch (PDOException) {
            // The connection is gone, and its transaction with it.
        }

        return null;
    }
}
