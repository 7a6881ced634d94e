<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use Closure;
use Illuminate\Container\Container;
use Illuminate\Contracts\Console\Kernel;
use Illuminate\Database\Connection;
use Probe\Worker\Confine\GuardedStream;
use Probe\Worker\Confine\Policy;
use Probe\Worker\Confine\ProgramBlock;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Protocol\Slot;
use Probe\Worker\Record\FileStream;
use Probe\Worker\Record\ObservedInputs;
use Probe\Worker\Record\Taps;
use Probe\Worker\Tables\Queries;
use Throwable;

/**
 * Confines the migrations that run only because the slot's database is new: those for a test with no trait or with
 * `DatabaseTransactions`. A plain run would find its database migrated, and would not repeat what they do to files and services.
 */
final class UnaskedMigrations
{
    private const MIGRATOR = 'Illuminate\Database\Migrations\Migrator';

    private const CACHE_SERVICES = ['redis', 'memcached', 'dynamodb', 'apc'];

    /** @var (Closure(Connection): mixed)|null hears when such a migration takes a connection's PDO, whose statements nothing sees */
    public ?Closure $onPdoTaken = null;

    private ?Policy $policy = null;

    private bool $unasked = false;

    public function __construct(private readonly Hooks $hooks, private readonly Databases $databases, private readonly Slot $slot, private readonly Taps $taps)
    {
        $hooks->around('Illuminate\Testing\Concerns\TestDatabases', 'ensureSchemaIsUpToDate', fn (Closure $original): mixed => $this->asUnasked($original), required: false);
    }

    /** Call it once the slot has a database. Hooked classes load more slowly, so other apps go without. */
    public function prepare(): void
    {
        if ($this->policy !== null) {
            return;
        }
        $this->policy = $policy = new Policy($this->hooks, $this->databases->owner->root, $this->slot);
        foreach (['requireFiles', 'runPending'] as $method) {
            $this->hooks->around(self::MIGRATOR, $method, function (Closure $original, array $arguments) use ($policy): mixed {
                $work = static fn (): mixed => $original(...$arguments);

                return $this->unasked && $arguments[0] !== [] && ! $policy->isInForce() ? $this->confine($policy, $arguments[0], $work) : $work();
            }, required: false);
        }
        $this->hooks->around(Connection::class, 'getPdo', function (Closure $original, array $arguments, Connection $connection) use ($policy): mixed {
            if ($this->unasked && $policy->isInForce() && ! Queries::isLaravelsCall('getPdo')) {
                $this->onPdoTaken?->__invoke($connection);
            }

            return $original();
        }, required: false);
    }

    public function run(): void
    {
        $this->asUnasked(static fn (): int => Container::getInstance()[Kernel::class]->call('migrate', ['--force' => true]));
    }

    private function asUnasked(Closure $migrate): mixed
    {
        [$was, $this->unasked] = [$this->unasked, true];
        try {
            return $migrate();
        } finally {
            $this->unasked = $was;
        }
    }

    /** @param array<string> $files the migrations that are pending */
    private function confine(Policy $policy, array $files, Closure $work): mixed
    {
        $app = Container::getInstance();
        $database = (string) $app['db']->connection()->getDatabaseName();
        $confined = static fn (): mixed => $policy->around($app['filesystem'], static fn (): mixed => ProgramBlock::during($work));
        try {
            return $this->withTaps($files, static fn (): mixed => self::withCachesInMemory($app, $confined));
        } catch (Throwable $error) {
            // Later tests must not take a half-made database for a migrated one.
            $this->databases->spoil($database);

            throw $error;
        }
    }

    /**
     * Puts Probe's file:// wrapper in place, and taps what loads meanwhile. The fork's tests then go on as they were.
     *
     * @param  array<string>  $files
     */
    private function withTaps(array $files, Closure $work): mixed
    {
        [$wrapper, $outer, $rewrite] = [GuardedStream::projectWrapper(), FileStream::observed(), FileStream::$rewrite];
        $observed = $outer ?? new ObservedInputs('/', ignored: '/^/');
        FileStream::watchIncludes(array_values(array_filter(array_map(realpath(...), $files))));
        FileStream::install($observed);
        FileStream::$rewrite ??= $this->taps->rewrite(...);
        // The project's wrapper must still get to rewrite classes.
        [$this->hooks->rewritesAll, $observed->dropsChanges] = [$rewrite === null && $wrapper === null, true];
        try {
            return $work();
        } finally {
            [FileStream::$rewrite, $this->hooks->rewritesAll, $observed->dropsChanges] = [$rewrite, false, false];
            if ($outer === null && (FileStream::$gate === null || $wrapper !== null)) {
                FileStream::uninstall();
            }
            if ($wrapper !== null) {
                stream_wrapper_unregister('file');
                stream_wrapper_register('file', $wrapper);
            }
        }
    }

    /** Many packages' migrations forget a cached key, which need not fail where the cache is a service. */
    private static function withCachesInMemory(Container $app, Closure $work): mixed
    {
        $stores = (array) $app['config']->get('cache.stores');
        $standIn = static fn (mixed $store): mixed => in_array($store['driver'] ?? null, self::CACHE_SERVICES, true) ? ['driver' => 'array'] : $store;
        $swap = static fn (array $open): array => (fn (): array => [$this->stores, $this->stores = $open][0])->call($app['cache']);
        $open = $swap([]);
        $app['config']->set('cache.stores', array_map($standIn, $stores));
        try {
            return $work();
        } finally {
            $app['config']->set('cache.stores', $stores);
            $swap($open);
        }
    }
}
