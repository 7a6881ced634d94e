<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use Closure;
use Illuminate\Container\Container;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Record\FileStream;
use Probe\Worker\Record\Recorder;

/** Has Laravel's parallel testing take the slot's database for its own, so that it fires the app's database hooks and makes no other. */
final class TestDatabases
{
    private const CONCERN = 'Illuminate\Testing\Concerns\TestDatabases';

    public static function install(Hooks $hooks, Slot $slot, UnaskedMigrations $migrations, ?Recorder $recorder = null): void
    {
        $redirect = new Redirect($hooks, $slot, $migrations->prepare(...));
        new Traitless($hooks, $slot, $migrations);
        new Origin($hooks, $slot, $recorder);
        new ForeignWrites($hooks, $slot, $redirect);
        Leaks::install($hooks, $slot);
        // A test case may have chosen another default connection as it made the app.
        $hooks->around('Illuminate\Testing\ParallelTesting', 'callSetUpTestCaseCallbacks', static function (Closure $original, array $arguments) use ($redirect): void {
            $redirect->apply(Container::getInstance());
            $original(...$arguments);
        }, required: false);
        $hooks->around(self::CONCERN, 'ensureTestDatabaseExists', static function (Closure $original, array $arguments) use ($slot): array {
            if (! $slot->owns($name = $arguments[0])) {
                return $original(...$arguments);
            }
            $slot->hasOpened($name) || Container::getInstance()['db']->connection()->getPdo();

            return [$name, $slot->takeNew($name)];
        });
        $hooks->around(self::CONCERN, 'switchToDatabase', static function (Closure $original, array $arguments) use ($slot): void {
            $slot->owns($arguments[0]) || $original(...$arguments);
        });
        $hooks->around('Illuminate\Database\Schema\PostgresBuilder', 'dropAllTables', static fn (Closure $original): mixed => self::inTurn($slot, $original), required: false);
    }

    /** Dropping every table takes a lock on each, and many slots at once would fill PostgreSQL's table of locks. */
    private static function inTurn(Slot $slot, Closure $wipe): mixed
    {
        $turn = FileStream::unseen(static fn (): mixed => fopen(dirname($slot->owner->slot, 2).'/wipe.lock', 'ce'));
        flock($turn, LOCK_EX);
        try {
            return $wipe();
        } finally {
            fclose($turn);
        }
    }
}
