<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Closure;
use Illuminate\Container\Container;
use Illuminate\Database\Connection;
use Illuminate\Testing\ParallelTesting;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Laravel\Connections;
use Probe\Worker\Prepared\State;
use Probe\Worker\Record\FileStream;
use Probe\Worker\Record\ObservedInputs;
use Probe\Worker\Record\Watch;
use Probe\Worker\Servers\Makers;
use Probe\Worker\Servers\Origin;
use ReflectionClass;

/**
 * Watches the migrations, seeders and hooks that fill a database which outlasts the fork, and tells Makers.
 * A recorded test that uses such a database without migrating afresh depends on what they ran and read.
 *
 * @phpstan-import-type Note from Makers
 */
final class Fillings
{
    private bool $isFilling = false;

    /** @var array<string, Note> by step, since some traits repeat a step for each test */
    private array $notes = [];

    /** @var array<string, true> the SQLite files that the running test has opened, by their names for Makers */
    private array $opened = [];

    /** @var array<string, true> the databases whose makers the recorder knows of */
    private array $recorded = [];

    public function __construct(Hooks $hooks, private readonly State $state)
    {
        $hooks->around('Illuminate\Database\Migrations\Migrator', 'runPending', function (Closure $original, array $arguments): mixed {
            $files = array_values($arguments[0]);

            return $files === [] ? $original(...$arguments) : $this->watch($files[0], $files, static fn (): mixed => $original(...$arguments));
        }, required: false);
        $hooks->around('Illuminate\Database\Seeder', '__invoke', function (Closure $original, array $arguments, object $seeder): mixed {
            $file = (string) (new ReflectionClass($seeder))->getFileName();

            return $this->watch($file, [$file], static fn (): mixed => $original(...$arguments));
        }, required: false);
        foreach (['callSetUpTestDatabaseBeforeMigratingCallbacks', 'callSetUpTestDatabaseCallbacks'] as $method) {
            $hooks->around(ParallelTesting::class, $method, function (Closure $original, array $arguments, ParallelTesting $parallel) use ($method): mixed {
                $files = Origin::hookFiles($parallel);

                return $files === [] ? $original(...$arguments) : $this->watch($method, $files, static fn (): mixed => $original(...$arguments));
            }, required: false);
        }
        if ($state->recorder !== null) {
            $this->recordUses($hooks);
        }
    }

    /** A trait is about to wipe the default database. An SQLite file keeps its notes, since this fork's copy may be dropped. */
    public function startAfresh(): void
    {
        $connection = self::defaultConnection();
        if ($connection !== null && $this->state->databases->owns($connection->getDatabaseName())) {
            $this->state->databases->makers->forget($connection->getDatabaseName());
        }
    }

    public function addImage(Image $image): void
    {
        $database = $this->nameOf(self::defaultConnection()?->getDatabaseName());
        if ($database !== null) {
            $this->state->databases->makers->add($database, 'image', ['files' => $image->inputs['files'], 'code' => $image->code, 'trace' => $image->trace]);
        }
    }

    private function recordUses(Hooks $hooks): void
    {
        $hooks->around('Illuminate\Database\Connectors\SQLiteConnector', 'connect', function (Closure $original, array $arguments): mixed {
            $database = $this->nameOf($arguments[0]['database'] ?? null);
            if ($database !== null) {
                $this->opened[$database] = true;
            }

            return $original(...$arguments);
        });
        $hooks->around(ParallelTesting::class, 'callTearDownTestCaseCallbacks', function (Closure $original, array $arguments): void {
            [$used, $this->opened] = [array_diff_key($this->opened + $this->state->databases->opened(), $this->recorded), []];
            if ($used !== [] && $this->state->recorder !== null && ! Origin::migratesAfresh($arguments[0])) {
                $this->recorded += $used;
                foreach (array_keys($used) as $database) {
                    $this->state->databases->makers->record($database, $this->state->recorder);
                }
            }
            $original(...$arguments);
        }, required: false);
    }

    /** @param list<string> $files where the work's code starts */
    private function watch(string $step, array $files, Closure $work): mixed
    {
        $connection = $this->isFilling ? null : self::defaultConnection();
        // What is written in a test's transaction does not last.
        $database = $connection?->transactionLevel() === 0 ? $this->nameOf($connection->getDatabaseName()) : null;
        if ($database === null) {
            return $work();
        }
        $this->isFilling = true;
        try {
            $result = isset($this->notes[$step]) ? $work() : $this->takeNote($step, $files, $work);
        } finally {
            $this->isFilling = false;
        }
        $this->state->databases->makers->add($database, $step, $this->notes[$step]);

        return $result;
    }

    /** @param list<string> $files */
    private function takeNote(string $step, array $files, Closure $work): mixed
    {
        $run = fn (): Watch => Watch::over($work, $this->state->setup->root, $this->state->slot);
        [$watch, $trace] = $this->state->recorder?->trace($run) ?? [$run(), null];
        $this->notes[$step] = FileStream::unseen(function () use ($watch, $trace, $files): array {
            $sources = new Sources($this->state->setup->paths, $this->state->setup->vendorPrefix());
            $isOwnFile = static fn (string $path): bool => $sources->isOwn($path) && is_file($path);
            $ran = array_filter([...$files, ...$watch->included], $isOwnFile);
            $code = array_values(array_unique([...$sources->withWhatTheyName($ran), ...$sources->classesThatMayHaveRun($watch, $ran, $this->state->markers)]));
            $read = array_column(array_filter($watch->touched, static fn (array $touch): bool => $touch[1] >= ObservedInputs::LOADED), 0);
            $data = array_filter(array_diff($read, Migration::changed($watch)), $isOwnFile);
            $hashes = $this->state->inputs->files(array_values(array_unique([...$code, ...$data])));
            // Rows that a mutant has made match no content of its file.
            $isMutated = $this->state->substitute?->isMutant() && $this->state->substitute->isAmong($code);

            return ['files' => $isMutated ? array_fill_keys($code, 'mutant') : $hashes, 'code' => $code, 'trace' => $trace];
        });

        return $watch->result;
    }

    /** The name for Makers of a database on a server, or of a copy of an SQLite file. It is null for any that is not the slot's own. */
    private function nameOf(mixed $database): ?string
    {
        $databases = $this->state->databases;

        return match (true) {
            ! is_string($database) => null,
            $databases->owns($database) => $databases->defaultFor($database),
            str_starts_with($database, "{$this->state->slot->scratch}/") => "$databases->token-".basename($database),
            default => null,
        };
    }

    /** A seeder may run in an app that has no database. */
    private static function defaultConnection(): ?Connection
    {
        $app = Container::getInstance();
        $isConfigured = $app->bound('db') && Connections::default($app['config']) !== [];

        return $isConfigured ? Connections::manager()->connection() : null;
    }
}
