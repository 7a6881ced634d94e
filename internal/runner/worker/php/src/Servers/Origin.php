<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use Closure;
use Illuminate\Foundation\Application;
use Illuminate\Testing\ParallelTesting;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Prepared\Inputs;
use Probe\Worker\Record\ObservedInputs;
use Probe\Worker\Record\Recorder;
use ReflectionFunction;

/**
 * Ties the slot's database to the files that it was made from. `migrate` never runs an edited migration
 * again, and `migrate:fresh` leaves functions, types and views, so after a change the database starts empty.
 */
final class Origin
{
    private const MIGRATING_TRAITS = ['RefreshDatabase', 'DatabaseMigrations', 'DatabaseTruncation'];

    private readonly Inputs $inputs;

    /** @var array<array<string>> for each database, those files and their folders */
    private array $folders = [];

    /** @var array<string, true> the databases whose files the recorder knows of */
    private array $recorded = [];

    /** @var array<string, true> the databases whose makers have been held against the present files */
    private array $makersChecked = [];

    public function __construct(Hooks $hooks, private readonly Databases $databases, private readonly ?Recorder $recorder)
    {
        $this->inputs = new Inputs;
        $hooks->around(ParallelTesting::class, 'callSetUpTestCaseCallbacks', function (Closure $original, array $arguments, ParallelTesting $parallel): void {
            $this->check(Application::getInstance(), $parallel, $arguments[0]);
            $original(...$arguments);
        }, required: false);
        $hooks->around(ParallelTesting::class, 'callTearDownTestCaseCallbacks', function (Closure $original, array $arguments): void {
            if ($this->recorder !== null) {
                $this->record($this->recorder, $arguments[0]);
            }
            $original(...$arguments);
        }, required: false);
    }

    public static function migratesAfresh(object $testCase): bool
    {
        return array_intersect(array_map(class_basename(...), class_uses_recursive($testCase)), self::MIGRATING_TRAITS) !== [];
    }

    private function check(Application $app, ParallelTesting $parallel, object $testCase): void
    {
        $config = Redirect::defaultOf($app);
        $name = $config['database'] ?? null;
        if ($config === null || ! $this->databases->owns($name)) {
            return;
        }
        // Only a test that keeps the rows minds what code made them.
        if (! isset($this->makersChecked[$name]) && ! self::migratesAfresh($testCase)) {
            $this->makersChecked[$name] = true;
            if ($this->databases->makers->haveChanged($name)) {
                $this->databases->spoil($name);
                unset($this->folders[$name]);
            }
        }
        if (isset($this->folders[$name])) {
            return;
        }
        // The database hooks are where an app seeds, and they fire only for a new database.
        $seeds = (fn (): bool => $this->setUpTestDatabaseCallbacks !== [])->call($parallel);
        $this->folders[$name] = [...$app['migrator']->paths(), ...array_map($app->databasePath(...), ['migrations', 'schema', ...$seeds ? ['seeders'] : []]), ...self::hookFiles($parallel)];

        // A database of the same name on another server has a past of its own.
        $server = array_intersect_key($config, array_flip(['driver', 'host', 'port', 'unix_socket', 'write']));
        $origin = hash('xxh128', json_encode($server).serialize($this->inputs->files($this->files($name))));
        if (! $this->databases->companions->confirm($this->databases->server($config)->configured, $origin)) {
            $this->databases->restart->because('the migrations that wrote to another database have changed');
        }
        $outdated = $this->databases->expect($name, $origin);
        // A provider may have connected as it booted.
        foreach ($app['db']->getConnections() as $key => $connection) {
            if (in_array($connection->getDatabaseName(), $outdated, true)) {
                $app['db']->purge($key);
            }
        }
    }

    /** @return list<string> the files with the code of the database hooks, which most tests never enter */
    public static function hookFiles(ParallelTesting $parallel): array
    {
        $hooks = (fn (): array => [...get_object_vars($this)['setUpTestDatabaseBeforeMigratingCallbacks'] ?? [], ...$this->setUpTestDatabaseCallbacks])->call($parallel);
        $files = array_map(static fn (callable $hook): string => (string) (new ReflectionFunction($hook(...)))->getFileName(), array_filter($hooks, is_callable(...)));

        return array_values(preg_grep('#^/.*\.php$#', $files) ?: []);
    }

    /** A test that does not migrate afresh reads none of the files, and still depends on them all. */
    private function record(Recorder $recorder, object $testCase): void
    {
        if (self::migratesAfresh($testCase)) {
            return;
        }
        foreach (array_diff_key($this->folders, $this->recorded) as $name => $folders) {
            if (! $this->databases->hasOpened($name)) {
                continue;
            }
            $this->recorded[$name] = true;
            foreach ($folders as $folder) {
                $recorder->searchFor("$folder/*");
            }
            foreach ($this->files($name) as $file) {
                $recorder->look($file, ObservedInputs::READ);
            }
        }
    }

    /** @return list<string> */
    private function files(string $name): array
    {
        return array_merge(...array_map(fn (string $path): array => str_ends_with($path, '.php') ? [$path] : $this->inputs->listing($path), $this->folders[$name]));
    }
}
