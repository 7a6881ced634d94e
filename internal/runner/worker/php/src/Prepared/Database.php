<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared;

use Closure;
use Illuminate\Container\Container;
use Illuminate\Contracts\Console\Kernel;
use Illuminate\Foundation\Application;
use LogicException;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Prepared\Database\Builder;
use Probe\Worker\Prepared\Database\Copiers;
use Probe\Worker\Prepared\Database\Fakes;
use Probe\Worker\Prepared\Database\Fillings;
use Probe\Worker\Prepared\Database\Fitness;
use Probe\Worker\Prepared\Database\Image;
use Probe\Worker\Prepared\Database\Inventory;
use Probe\Worker\Prepared\Database\Leftovers;
use Probe\Worker\Prepared\Database\Probes;
use Probe\Worker\Prepared\Database\Request;
use Probe\Worker\Prepared\Database\Store;
use Probe\Worker\Prepared\Database\Surroundings;
use Probe\Worker\Prepared\Database\Syncing;
use Probe\Worker\Record\FileStream;
use RuntimeException;

/**
 * Answers the `migrate` call of Laravel's database traits with an image of what it made last time.
 *
 * In a plain run only a process's first test sees what migrating did inside the process, and the others get just the rows.
 * An image treats a test as one of those others. How widely it serves depends on what the migration was seen to do: see Builder.
 */
final class Database
{
    private const TRAITS = '#/Foundation/Testing/(RefreshDatabase|DatabaseMigrations|DatabaseTruncation)\.php$#';

    /** This and the probes are null while images are switched off. */
    private readonly ?Store $store;

    private readonly ?Probes $probes;

    private readonly Fakes $fakes;

    /** Only a fork that runs tests has them. */
    private readonly ?Fillings $fillings;

    private bool $hasMigrated = false;

    public function __construct(Hooks $hooks, private readonly State $state, bool $on, bool $runsTests)
    {
        $hooks->around('Illuminate\Foundation\Testing\Concerns\InteractsWithConsole', 'artisan', $this->artisan(...), required: false);
        $this->fakes = new Fakes($hooks);
        $this->store = $on ? new Store($state) : null;
        $this->probes = $on ? new Probes($hooks) : null;
        $this->fillings = $runsTests ? new Fillings($hooks, $state) : null;
        if ($on) {
            Syncing::skipInMigrations($hooks);
        }
    }

    /**
     * Migrates for a caller that is no test.
     *
     * @param  Closure(): int  $migrate  runs the real command
     */
    public function migrate(Closure $migrate, string $command): int
    {
        return $this->answer(new Request($migrate, $command));
    }

    /**
     * Migrates for real, and keeps no image.
     *
     * @throws RuntimeException if it fails, or cannot be watched
     */
    public function watch(Application $app, Request $request): Builder
    {
        $objection = Fitness::objection($app, $request, $this->state->databases);
        if ($objection !== null || $this->probes === null) {
            throw new RuntimeException($objection ?? 'prepared.database is off');
        }
        $builder = new Builder($this->state, $app, $request, $this->surroundings($app, $request));

        return $builder->migrate($this->probes) === 0 ? $builder : throw new RuntimeException("$request->command failed");
    }

    /** @param list<mixed> $arguments */
    private function artisan(Closure $original, array $arguments, object $testCase): mixed
    {
        $callers = array_column(debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS, 3), 'file', 'function');
        if (! in_array($arguments[0], ['migrate', 'migrate:fresh'], true) || ! preg_match(self::TRAITS, $callers['artisan'] ?? '', $trait)) {
            return $original(...$arguments);
        }
        // The traits ignore the result, and a pending command runs when it is dropped.
        $migrate = static fn (): int => is_int($command = $original(...$arguments)) ? $command : $command->run();
        // Before Laravel 11, RefreshDatabase runs `migrate` for each test on a database in memory.
        $forEachTest = $trait[1] === 'DatabaseMigrations' || $arguments[0] === 'migrate';
        $request = new Request($migrate, $arguments[0], $arguments[1] ?? [], $testCase, $forEachTest || $this->hasMigrated);
        $this->hasMigrated = true;
        if ($request->command === 'migrate:fresh' && ! isset($request->options['--database'])) {
            $this->fillings?->startAfresh();
        }
        $tables = $this->state->recorder?->tables;
        $answer = fn (): int => $tables?->migrate($request, $trait[1] === 'RefreshDatabase', fn (): int => $this->answer($request)) ?? $this->answer($request);

        return $this->state->time('migration', fn (): int => $forEachTest ? $answer() : $this->fakes->withRealEvents(Container::getInstance(), $answer));
    }

    private function answer(Request $request): int
    {
        [$store, $probes] = [$this->store, $this->probes];
        if ($store === null || $probes === null) {
            return $request->run();
        }
        $app = Application::getInstance();
        $objection = Fitness::objection($app, $request, $this->state->databases);
        if ($objection !== null) {
            return $this->giveWay($request, $objection);
        }
        $now = $this->surroundings($app, $request);
        $image = FileStream::unseen(static fn (): ?Image => $store->find($now));
        if ($image === null) {
            return $this->build($app, $request, $now, $store, $probes);
        }
        // An image would hide a mutant of what it was made from.
        if ($this->state->substitute?->isAmong(array_keys($image->inputs['files']))) {
            return $request->run();
        }
        $objection = $image->objection($request);
        if ($objection !== null) {
            return $this->giveWay($request, $objection);
        }

        $leftovers = $this->leftoversFor($request, $image, $store);
        $misfit = FileStream::unseen(fn (): ?string => $leftovers?->misfit($app, $this->state));
        if ($misfit !== null) {
            return $this->giveWay($request, $request->subject()." $misfit before it migrates".Builder::SO.'it migrates for real: do that afterwards');
        }

        return $this->load($app, $request, $image, $leftovers) ? 0 : $this->build($app, $request, $now, $store, $probes);
    }

    /** What this test would find in the process, had it migrated as in a plain run. */
    private function leftoversFor(Request $request, Image $image, Store $store): ?Leftovers
    {
        $caches = $image->leftovers?->ofCachesOnly();
        $isFirst = $caches !== null && FileStream::unseen(static fn (): bool => $store->isFirstToMigrate($request));

        return $request->alwaysReal ? $image->leftovers : ($isFirst ? $caches : null);
    }

    private function surroundings(Application $app, Request $request): Surroundings
    {
        // Artisan constructs the app's commands, which can fail a test but is no part of the migration.
        (fn (): object => $this->getArtisan())->call($app[Kernel::class]);

        return new Surroundings($this->state, $app, $request);
    }

    private function load(Application $app, Request $request, Image $image, ?Leftovers $leftovers): bool
    {
        foreach ($image->copies as $connection => $copy) {
            if (! Copiers::of($app['db']->connection("$connection"), $this->state)->load($copy)) {
                return false;
            }
        }
        $app['migrator']->requireFiles($image->classes);
        $leftovers?->restore($app);
        $this->state->recorder?->replay($image->trace ?? throw new LogicException('an image without a trace cannot serve a test that is recorded'), $image->code);
        $this->fillings?->addImage($image);
        $this->count('used', $request, $image, hasEffects: $leftovers !== null);

        return true;
    }

    private function build(Application $app, Request $request, Surroundings $before, Store $store, Probes $probes): int
    {
        // A mutant that is loaded by its path has taken the file:// wrapper, so that no file would be seen.
        $isBlind = $this->state->substitute?->isByPath();
        if ($isBlind || $this->hasLoadedAMutant() || ! Fitness::startsClean($app['db']->connection())) {
            return $request->run();
        }
        $builder = new Builder($this->state, $app, $request, $before);
        $inventory = FileStream::unseen(fn (): Inventory => new Inventory($this->state, $app));
        $code = $builder->migrate($probes);
        if ($code === 0 && ! $this->hasLoadedAMutant()) {
            $image = FileStream::unseen(static fn (): Image => $builder->image($inventory));
            FileStream::unseen(static fn (): null => $store->save($image));
            // This test has what the migration left, so no later one is the first.
            FileStream::unseen(static fn (): bool => $store->isFirstToMigrate($request));
            $this->count('built', $request, $image, hasEffects: true);
        }

        return $code;
    }

    /**
     * An image that was made under a mutant would spread it.
     *
     * @phpstan-impure
     */
    private function hasLoadedAMutant(): bool
    {
        return $this->state->substitute?->isMutant() && $this->state->substitute->isAmong(get_included_files());
    }

    /**
     * @param  'used'|'built'  $what
     * @param  bool  $hasEffects  whether the process has what the migration left in it
     */
    private function count(string $what, Request $request, Image $image, bool $hasEffects): void
    {
        $this->state->recorder?->tables?->noteImage($hasEffects && $image->mayLeaveRows($request) ? null : $image->effects, $hasEffects);
        if ($image->copies !== []) {
            $this->state->count('database', $what);
        }
        if ($image->limit !== null) {
            $this->state->refuse('database', $image->limit);
        }
    }

    private function giveWay(Request $request, string $reason): int
    {
        $this->state->refuse('database', $reason);

        return $request->run();
    }
}
