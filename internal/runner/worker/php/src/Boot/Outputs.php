<?php

declare(strict_types=1);

namespace Probe\Worker\Boot;

use Closure;
use Illuminate\Container\Container;
use Illuminate\Foundation\Application;
use Illuminate\Support\Arr;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Process\Environment;
use Probe\Worker\Record\ObservedInputs;
use ReflectionClass;
use Throwable;
use WeakMap;

/**
 * Lets a test depend on the config keys, routes and listeners that it used, in place of the files
 * behind them. That holds only if each of its boots equals a reference boot, which a boot job can repeat
 * after an edit. The digest shows whether it does; without one, the test depends on the files.
 */
final class Outputs
{
    /** Variables that each Artisan call sets, and that reach no boot. */
    private const SET_BY_ARTISAN = ['SHELL_VERBOSITY' => 0, 'LINES' => 0, 'COLUMNS' => 0];

    public readonly Reads $reads;

    public readonly Dotenv $dotenv;

    /** The first boot's. */
    public ?Snapshot $snapshot = null;

    /** @var WeakMap<object, array<string, mixed>> the apps that are booting, with the config that their files gave */
    private WeakMap $booting;

    private int $unfinished = 0;

    /** @var list<array<mixed>> the variables that the first boot began with */
    private array $variables = [];

    /** @var array<int|string, mixed> those that a later boot found otherwise */
    private array $varyingVariables = [];

    /** @var array<string, array{mixed, mixed}> for each config file's name, its values before and after the providers ran in the first boot */
    private array $settings = [];

    /** @var array<string, true> the config files that gave a later boot other values */
    private array $varying = [];

    /** @var list<string> the keys that the first boot itself read */
    private array $readByBoot = [];

    /** The class whose createApplication() made the first boot, and its file, if that is the project's own. */
    private string $way = '';

    /** Why a boot job cannot stand for this process's boots, if it cannot. */
    private ?string $difference = null;

    /** @var array<string, true> the keys from before a trace */
    private array $earlier = [];

    public function __construct(Hooks $hooks, private readonly ObservedInputs $observed, public readonly Fingerprint $fingerprint, public readonly Deferral $deferral)
    {
        $this->reads = new Reads($hooks, $fingerprint);
        $this->dotenv = new Dotenv($hooks, $observed, $fingerprint);
        $this->booting = new WeakMap;
        $hooks->around('Illuminate\Foundation\Bootstrap\LoadConfiguration', 'loadConfigurationFiles', function (Closure $original, array $arguments): void {
            $this->unfinished++;
            $this->noteVariables();
            $this->asBootOnly(static fn (): mixed => $original(...$arguments));
            $this->booting[$arguments[0]] = $arguments[1]->all();
        }, required: false);
        new RouteSteps($hooks, $fingerprint, fn (string $file, Closure $run): mixed => isset($this->booting[Container::getInstance()]) ? $this->asBootOnly($run) : $run());
        $hooks->around('Illuminate\Foundation\Console\Kernel', 'bootstrap', function (Closure $original): void {
            $original();
            $this->booted(Container::getInstance());
        }, required: false);
        $hooks->around('Illuminate\Foundation\Support\Providers\EventServiceProvider', 'listens', function (Closure $original): mixed {
            if (! isset($this->booting[Container::getInstance()])) {
                $this->difference ??= "it reads a provider's list of listeners";
            }

            return $original();
        }, required: false);
    }

    public function startTrace(): void
    {
        [$this->earlier, $this->reads->keys] = [$this->reads->keys, []];
    }

    /** @return array<string, true> */
    public function endTrace(): array
    {
        $traced = $this->reads->keys;
        $this->reads->keys += $this->earlier;

        return $traced;
    }

    /** @param array<string, true> $keys */
    public function replay(array $keys): void
    {
        $this->reads->keys += $keys;
    }

    /** @return array<string, mixed> */
    public function report(): array
    {
        $report = ['booted' => $this->snapshot !== null || $this->unfinished > 0 || $this->deferral->wasUsed()];
        $snapshot = $this->snapshot;
        if ($snapshot === null || $this->unfinished > 0) {
            return $report + ['difference' => $this->difference ?? 'a boot of it does not go through the console kernel'];
        }
        $difference = $this->difference ?? ($this->deferral->wasUndone() ? 'it has Mockery replace a class' : null);
        if ($difference !== null) {
            return $report + ['difference' => $difference];
        }
        $keys = array_keys($this->reads->keys);
        foreach ($snapshot->providers as $file) {
            $keys[] = 'provider:'.substr($file, strlen($this->fingerprint->root) + 1);
        }
        // A key must come back from JSON as it left.
        if (preg_match('//u', implode($keys)) !== 1) {
            return $report + ['difference' => 'it asks for a key that is not UTF-8'];
        }
        $settings = array_map(fn (array $values): array => array_map($this->fingerprint->of(...), $values), $this->settings);

        return $report + [
            'way' => $this->way, 'reads_all' => $this->reads->readsAll, 'providers' => $snapshot->providers, 'dotenv' => $this->dotenv->report(),
            'digest' => [
                'parts' => $snapshot->digest(),
                'variables' => (object) $this->variableHashes(),
                'settings' => (object) array_replace($settings, array_map(static fn (): array => ['', ''], $this->varying)),
            ],
            'outputs' => (object) array_combine($keys, array_map($snapshot->answer(...), $keys)),
        ];
    }

    /** @return list<array<mixed>> the variables that a boot can read, in an order that is the same in any process */
    public static function variables(): array
    {
        return array_map(static function (array $variables): array {
            ksort($variables);

            return array_diff_key($variables, Environment::PER_PROCESS, self::SET_BY_ARTISAN);
        }, [$_ENV, $_SERVER, getenv()]);
    }

    /** @return array<string, mixed> the config as the first boot left it */
    public function bootedSettings(): array
    {
        return array_map(static fn (array $values): mixed => $values[1], $this->settings);
    }

    /** @return array<string, true> input keys for the config and the variables that are no longer as in the first boot */
    public function changedSinceBoot(Application $app): array
    {
        $keys = self::differences('config:', $this->bootedSettings(), $app['config']->all());
        foreach (self::variables() as $source => $variables) {
            array_push($keys, ...self::differences('env:', $this->variables[$source] ?? [], $variables));
        }

        return array_fill_keys($keys, true);
    }

    /**
     * @param  array<mixed>  $was
     * @param  array<mixed>  $is
     * @return list<string> the dotted keys whose values differ, each after the prefix
     */
    private static function differences(string $prefix, array $was, array $is): array
    {
        $keys = [];
        foreach (array_keys($was + $is) as $key) {
            [$old, $new] = [$was[$key] ?? null, $is[$key] ?? null];
            if ($old !== $new) {
                array_push($keys, ...is_array($old) && is_array($new) ? self::differences("$prefix$key.", $old, $new) : ["$prefix$key"]);
            }
        }

        return $keys;
    }

    private function noteVariables(): void
    {
        $now = self::variables();
        $this->variables = $this->variables ?: $now;
        foreach ($now === $this->variables ? [] : $now as $source => $is) {
            $was = $this->variables[$source];
            $this->varyingVariables += array_filter($is + $was, static fn (int|string $name): bool => ($is[$name] ?? null) !== ($was[$name] ?? null), ARRAY_FILTER_USE_KEY);
        }
    }

    /** @return array<int|string, string> for each variable, a hash of its value, or '' if the boots did not agree */
    private function variableHashes(): array
    {
        $hashes = array_map(static fn (): string => '', $this->varyingVariables);
        foreach (array_keys(array_replace(...$this->variables)) as $name) {
            $hashes[$name] ??= $this->fingerprint->of(array_map(static fn (array $source): mixed => $source[$name] ?? null, $this->variables));
        }

        return $hashes;
    }

    private function asBootOnly(Closure $work): void
    {
        [$was, $this->observed->bootOnly] = [$this->observed->bootOnly, true];
        try {
            $work();
        } finally {
            $this->observed->bootOnly = $was;
        }
    }

    private function booted(Container $app): void
    {
        if (! $app instanceof Application || ! isset($this->booting[$app])) {
            return;
        }
        $files = $this->booting[$app];
        unset($this->booting[$app]);
        $this->unfinished--;
        $this->reads->watchUrls($app);
        try {
            $settings = [];
            $final = $app['config']->all();
            foreach (array_keys($files + $final) as $name) {
                $settings[$name] = [$files[$name] ?? null, $final[$name] ?? null];
            }
            if ($this->snapshot === null) {
                [$this->settings, $this->way, $this->readByBoot] = [$settings, $this->way(), array_keys($this->reads->keys)];
                $this->difference ??= Reads::areComplete($app) ? null : 'the app has its own config repository, dispatcher, route collection or route validators';
                $this->snapshot = $this->reads->muted(fn (): Snapshot => new Snapshot($app, $files, $this->deferral->listeners(), $this->fingerprint));
            } else {
                $this->difference ??= $this->compare($settings);
            }
        } catch (Throwable) {
            $this->difference ??= 'what its boot produced cannot be read';
        }
    }

    /**
     * Says how a later boot differs from the first. A config file may give other values each time, by
     * chance or the clock, so long as nothing else in the boot follows from them.
     *
     * @param  array<string, array{mixed, mixed}>  $settings
     */
    private function compare(array $settings): ?string
    {
        $same = fn (mixed $was, mixed $is): bool => $was === $is || $this->fingerprint->of($was) === $this->fingerprint->of($is);
        foreach (array_keys(array_diff_key($settings + $this->settings, $this->varying)) as $name) {
            [$was, $is] = [$this->settings[$name] ?? [null, null], $settings[$name] ?? [null, null]];
            if ($same($was, $is)) {
                continue;
            }
            if ($same($was[0], $is[0]) || $this->bootReadOthers($was[0], $is[0], "$name")) {
                return "it boots again with other settings for $name";
            }
            $this->varying[$name] = true;
        }

        return null;
    }

    /** Whether the boot read a key, at or under this one, whose two values differ. */
    private function bootReadOthers(mixed $was, mixed $is, string $name): bool
    {
        foreach (preg_grep('/^config:(\*|'.preg_quote($name, '/').'(\..+)?)$/', $this->readByBoot) ?: [] as $key) {
            $key = $key === 'config:*' ? $name : substr($key, strlen('config:'));
            if ($this->fingerprint->of(Arr::get([$name => $was], $key)) !== $this->fingerprint->of(Arr::get([$name => $is], $key))) {
                return true;
            }
        }

        return false;
    }

    private function way(): string
    {
        $makers = array_filter(debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS), static fn (array $frame): bool => $frame['function'] === 'createApplication' && isset($frame['class']));
        if ($makers === []) {
            return '';
        }
        $class = new ReflectionClass(end($makers)['class']);
        $file = (string) $class->getFileName();

        return $this->fingerprint->isOwn($file) && ! $class->isAnonymous() ? "$class->name in ".$this->fingerprint->paths->shorten($file) : '';
    }
}
