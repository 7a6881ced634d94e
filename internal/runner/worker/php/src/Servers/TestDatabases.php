<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use Closure;
use Illuminate\Container\Container;
use Probe\Worker\Confine\Commands;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Protocol\Slot;
use Probe\Worker\Record\FileStream;
use Probe\Worker\Record\Recorder;
use Probe\Worker\Record\Taps;
use RuntimeException;

/** Has Laravel's parallel testing take the slot's database for its own, so that it fires the app's database hooks and makes no other. */
final class TestDatabases
{
    private const CONCERN = 'Illuminate\Testing\Concerns\TestDatabases';

    public static function install(Hooks $hooks, Databases $databases, Slot $slot, string $vendor, ?Recorder $recorder = null): void
    {
        $migrations = new UnaskedMigrations($hooks, $databases, $slot, new Taps($vendor, $slot));
        $redirect = new Redirect($hooks, $databases, $migrations->prepare(...));
        $baseline = new Baseline($databases, $slot->scratch);
        $classes = new TestClasses($databases->owner->root, $vendor);
        $leaks = new Leaks($databases, $baseline, $classes);
        new Traitless($hooks, $databases, $migrations, $baseline, $classes, new UnseenUses($classes, new Commands($slot)), $leaks);
        // Its hooks come later, so that it sees a query only once the database is ready for it.
        $leaks->install($hooks);
        new Origin($hooks, $databases, $recorder);
        BootQueries::install($hooks, $databases);
        $migrations->onPdoTaken = (new ForeignWrites($hooks, $databases, $redirect))->mayWrite(...);
        // A test case may have chosen another default connection as it made the app.
        $hooks->around('Illuminate\Testing\ParallelTesting', 'callSetUpTestCaseCallbacks', static function (Closure $original, array $arguments) use ($redirect): void {
            $redirect->apply(Container::getInstance());
            $original(...$arguments);
        }, required: false);
        $hooks->around(self::CONCERN, 'ensureTestDatabaseExists', static function (Closure $original, array $arguments) use ($databases): array {
            $name = $arguments[0];
            if (! $databases->owns($name)) {
                return $original(...$arguments);
            }
            if (! $databases->hasOpened($name)) {
                Container::getInstance()['db']->connection()->getPdo();
            }

            return [$name, $databases->takeNew($name)];
        });
        $hooks->around(self::CONCERN, 'switchToDatabase', static function (Closure $original, array $arguments) use ($databases): void {
            if (! $databases->owns($arguments[0])) {
                $original(...$arguments);
            }
        });
        $hooks->around('Illuminate\Database\Schema\PostgresBuilder', 'dropAllTables', static fn (Closure $original): mixed => self::inTurn($databases, $original), required: false);
    }

    /** Dropping every table takes a lock on each, and many slots at once would fill PostgreSQL's table of locks. */
    private static function inTurn(Databases $databases, Closure $wipe): mixed
    {
        $turn = FileStream::unseen(static fn (): mixed => fopen(dirname($databases->owner->slot, 2).'/wipe.lock', 'ce')) ?: throw new RuntimeException('cannot open wipe.lock');
        flock($turn, LOCK_EX);
        try {
            return $wipe();
        } finally {
            fclose($turn);
        }
    }
}
