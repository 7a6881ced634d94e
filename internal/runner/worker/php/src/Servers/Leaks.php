<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use Closure;
use Illuminate\Container\Container;
use Illuminate\Database\Connection;
use PDO;
use Probe\Worker\Hook\Hooks;

/** `DatabaseTransactions` never migrates afresh, so what a test commits by ending its transaction would stay for every later run. */
final class Leaks
{
    public static function install(Hooks $hooks, Databases $databases): void
    {
        $hooks->around('Illuminate\Foundation\Testing\DatabaseTransactions', 'beginDatabaseTransaction', static function (Closure $original, array $arguments, object $testCase) use ($databases): void {
            /** @var array<Connection> $begun */
            $begun = [];
            // Callbacks run in order, so this one comes before the rollback.
            $check = static function () use (&$begun, $databases): void {
                foreach ($begun as $connection) {
                    if (self::inTransaction($connection) === false) {
                        $databases->spoil($connection->getDatabaseName());
                    }
                }
            };
            (fn (): mixed => $this->beforeApplicationDestroyed($check))->call($testCase);
            $original(...$arguments);
            $begun = array_filter(
                Container::getInstance()['db']->getConnections(),
                static fn (Connection $connection): bool => $databases->owns($connection->getDatabaseName()) && self::inTransaction($connection),
            );
        }, required: false);
    }

    /** Laravel's own count misses an implicit commit. Null means that there is no session to ask. */
    private static function inTransaction(Connection $connection): ?bool
    {
        return ($pdo = $connection->getRawPdo()) instanceof PDO ? $pdo->inTransaction() : null;
    }
}
