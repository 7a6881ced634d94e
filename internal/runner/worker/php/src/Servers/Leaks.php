<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use Closure;
use Illuminate\Console\Command;
use Illuminate\Container\Container;
use Illuminate\Database\Connection;
use Illuminate\Foundation\Testing\RefreshDatabaseState;
use PDO;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Laravel\Connections;
use Probe\Worker\Record\Watch;

/**
 * Marks the slot's database whenever a test may have committed to it, so that Baseline undoes that before another test file sees it.
 * A test is clear only if all that it did stayed inside its trait's transaction.
 */
final class Leaks
{
    private const PARALLEL = 'Illuminate\Testing\ParallelTesting';

    private const TRAITS = 'Illuminate\Foundation\Testing\\';

    /** The class of the test that is running. */
    private ?TestClass $class = null;

    /** @var array<string, true> the databases that the running test has marked */
    private array $marked = [];

    /** @var list<TestTransaction> */
    private array $transactions = [];

    /** @var list<int> what traffic() gave when those began */
    private array $trafficAtBegin = [];

    /** Whether RefreshDatabase has just migrated afresh. */
    private bool $isRefreshed = false;

    public function __construct(private readonly Databases $databases, private readonly Baseline $baseline, private readonly TestClasses $classes) {}

    public function install(Hooks $hooks): void
    {
        $hooks->around(self::PARALLEL, 'callSetUpTestCaseCallbacks', $this->setUp(...), required: false);
        $hooks->around(self::PARALLEL, 'callTearDownTestCaseCallbacks', function (Closure $original, array $arguments): void {
            $original(...$arguments);
            [$this->class, $this->marked, $this->transactions] = [null, [], []];
        }, required: false);
        $hooks->around(self::TRAITS.'RefreshDatabase', 'refreshTestDatabase', function (Closure $original, array $arguments): mixed {
            $this->isRefreshed = ! RefreshDatabaseState::$migrated;

            return $original(...$arguments);
        }, required: false);
        foreach (['DatabaseTransactions', 'RefreshDatabase'] as $trait) {
            $hooks->around(self::TRAITS.$trait, 'beginDatabaseTransaction', $this->beginTransactions(...), required: false);
        }
        $hooks->around('Illuminate\Database\Connectors\ConnectionFactory', 'make', function (Closure $original, array $arguments): mixed {
            $connection = $original(...$arguments);
            if ($connection instanceof Connection && $this->isMigrated($connection) && method_exists($connection, 'beforeExecuting')) {
                $connection->beforeExecuting(fn (string $sql): null => $this->beforeStatement($connection, $sql));
            }

            return $connection;
        });
    }

    /** Call it before a test does what may commit. */
    public function expectCommit(string $database, TestClass $class): void
    {
        if (isset($this->marked[$database])) {
            return;
        }
        // A trait's transaction must not be disturbed, and the database was made ready before it began.
        if (! $class->migratesAfresh() && $this->transactions === []) {
            $this->baseline->restore($database, $class);
            $this->baseline->take($database);
        }
        $this->baseline->mark($database, $class);
        if ($this->class !== null) {
            $this->marked[$database] = true;
        }
    }

    /** @param list<mixed> $arguments */
    private function setUp(Closure $original, array $arguments): void
    {
        $database = $this->defaultDatabase();
        [$this->class, $this->marked] = [$database === null ? null : $this->classes->named($arguments[0]::class), []];
        $class = $this->class;
        if ($database === null || $class === null || $class->hasNoTrait()) {
            $original(...$arguments);
        } elseif ($class->migratesAfresh()) {
            $original(...$arguments);
            // The other two traits leave no tables, or the last test's rows.
            if (! $class->uses('RefreshDatabase')) {
                $this->expectCommit($database, $class);
            }
        } else {
            $this->baseline->restore($database, $class);
            $original(...$arguments);
            $this->baseline->take($database);
        }
    }

    /** @param list<mixed> $arguments */
    private function beginTransactions(Closure $original, array $arguments, object $testCase): void
    {
        [$database, $class, $isRefreshed, $this->isRefreshed] = [$this->defaultDatabase(), $this->class, $this->isRefreshed, false];
        if ($database === null || $class === null) {
            $original(...$arguments);

            return;
        }
        if ($isRefreshed) {
            $this->baseline->unmark($database);
            $this->marked = [];
        }
        // Callbacks run in order, so this one comes before the rollback.
        $check = function () use ($database, $class): void {
            if ($this->trafficAtBegin !== $this->traffic() || $class->mayGoAroundLaravel() || ! $this->stayedInTransactions()) {
                $this->baseline->mark($database, $class);
            }
        };
        (fn (): mixed => $this->beforeApplicationDestroyed($check))->call($testCase);
        $original(...$arguments);
        $begun = array_filter($this->connected(), static fn (Connection $connection): bool => $connection->transactionLevel() > 0);
        $this->transactions = array_map(static fn (Connection $connection): TestTransaction => new TestTransaction($connection), array_values($begun));
        $this->trafficAtBegin = $this->traffic();
    }

    private function stayedInTransactions(): bool
    {
        $lasted = array_filter($this->transactions, static fn (TestTransaction $transaction): bool => $transaction->hasLasted());

        return count($lasted) === count($this->transactions) && count($lasted) === count($this->connected());
    }

    /** @return array{int, int} numbers that grow with each connection to the slot's databases, and with each process that ends */
    private function traffic(): array
    {
        return [$this->databases->connections, Watch::childWork()];
    }

    private function beforeStatement(Connection $connection, string $sql): null
    {
        $isWrapped = $connection->transactionLevel() > 0 && in_array($connection, array_column($this->transactions, 'connection'), true);
        $database = $isWrapped || $this->baseline->isBusy() ? null : $this->databases->defaultFor($connection->getDatabaseName());
        if ($database === null || isset($this->marked[$database]) || $connection->pretending()) {
            return null;
        }
        // A test with no trait has no transaction to check at its end, so even one that seems to read counts.
        $isRead = (bool) preg_match(ForeignWrites::READ, $sql);
        if ($isRead && ! $this->class?->hasNoTrait()) {
            return null;
        }
        if (self::isSettingUpDatabase()) {
            if (! $isRead) {
                $this->baseline->outdate($database);
            }

            return null;
        }
        $class = $this->class ?? $this->classes->calling();
        if ($class !== null) {
            $this->expectCommit($database, $class);
        }

        return null;
    }

    /** What migrations and the app's database hooks write is meant to stay. */
    private static function isSettingUpDatabase(): bool
    {
        foreach (debug_backtrace(DEBUG_BACKTRACE_PROVIDE_OBJECT | DEBUG_BACKTRACE_IGNORE_ARGS) as $frame) {
            $caller = $frame['object'] ?? null;
            $migrates = $caller instanceof Command && in_array($caller->getName(), ['migrate', 'migrate:fresh'], true);
            if ($migrates || str_starts_with($frame['function'], 'callSetUpTestDatabase')) {
                return true;
            }
        }

        return false;
    }

    /** @return list<Connection> the app's connections that have a session in a database which the migrations fill */
    private function connected(): array
    {
        $connections = (array) Connections::manager()->getConnections();

        return array_values(array_filter($connections, fn (Connection $connection): bool => $this->isMigrated($connection) && $connection->getRawPdo() instanceof PDO));
    }

    private function isMigrated(Connection $connection): bool
    {
        return $this->databases->owns($connection->getDatabaseName()) && $this->databases->originalOf($connection->getDatabaseName()) === null;
    }

    private function defaultDatabase(): ?string
    {
        $database = Redirect::defaultOf(Container::getInstance())['database'] ?? null;

        return $this->databases->owns($database) ? $database : null;
    }
}
