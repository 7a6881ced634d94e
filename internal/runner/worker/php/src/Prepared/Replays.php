<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared;

use Carbon\Carbon;
use Closure;
use Illuminate\Contracts\Config\Repository;
use Illuminate\Support\Env;
use Probe\Worker\Boot\Outputs;
use Probe\Worker\Effects\Conduct;
use Probe\Worker\Effects\Observer;
use Probe\Worker\Effects\Services;
use Probe\Worker\Effects\Statics;
use Probe\Worker\Effects\StaticVariables;
use ReflectionProperty;

/**
 * Decides, for each config or routes file, whether a boot may be given what it gave before. That needs
 * a watched run that had no other effect, a second run that gave the same, and the same inputs now.
 * A slot remembers the first two, so that most forks run a file once and watch nothing.
 */
final class Replays
{
    /** Watching costs more than running. After this many runs in a row with new inputs, a file is left alone. */
    private const MAX_MISSES = 4;

    /** Watching a file late in a fork, when much is in memory, costs as much as running it dozens of times. */
    private const BOOTS_WORTH_WATCHING = 25;

    /** Watching the files of a fork's first boot costs about as much as replaying them saves in this many tests. */
    private const TESTS_WORTH_WATCHING = 10;

    /** @var array<string, array<string, array{id: string, conduct: Conduct, given: list<mixed>, read: list<mixed>, result: mixed}>> each step's last run under each state of the variables */
    private array $runs = [];

    /** @var array<string, int> */
    private array $misses = [];

    /** @var array<string, array<string, int>> how often each step has met each state of the variables */
    private array $met = [];

    private readonly Observer $observer;

    /** @var array<string, list<mixed>> the last few states of the variables, each under a hash of it */
    private array $variables = [];

    private string $variablesHash = '';

    /** @var Repository */
    private object $config;

    /** @var array<string, true> the steps that have been replayed */
    private array $replayed = [];

    /** @var array<string, true> */
    private array $counted = [];

    /** @param 'config'|'routes' $piece */
    public function __construct(private readonly State $state, private readonly string $piece)
    {
        $this->observer = new Observer($state->fingerprint, $state->slot);
    }

    /**
     * Comes before each file, or each series of files that counts as one use.
     *
     * @param  Repository  $config
     */
    public function begin(object $config): void
    {
        [$this->config, $this->counted] = [$config, []];
        $variables = [$_ENV, $_SERVER, getenv(), Env::getRepository()];
        $hash = array_search($variables, $this->variables, true);
        if ($hash === false) {
            $hash = 'variables '.$this->state->fingerprint->of([Outputs::variables(), Env::getRepository()]);
            $this->variables = array_slice([$hash => $variables] + $this->variables, 0, self::MAX_MISSES);
        }
        $this->variablesHash = $hash;
    }

    /** Identifies the variables as begin() found them. */
    public function variables(): string
    {
        return $this->variablesHash;
    }

    /**
     * @param  string  $step  tells apart two uses of one file
     * @param  list<mixed>  $given  what the app gives the file to read, apart from variables and config
     * @param  Closure(): mixed  $run  runs the file, and returns what a replay would need
     * @param  Closure(mixed): ?string  $objection  says why a result cannot be shared, if it cannot; '' is not worth telling
     * @return array{mixed, bool} the result, and whether it is an earlier one that has yet to be applied
     */
    public function load(string $file, string $step, array $given, Closure $run, Closure $objection): array
    {
        if (($this->state->countTests?->__invoke() ?? PHP_INT_MAX) < self::TESTS_WORTH_WATCHING) {
            $this->state->skip($this->piece, 'in a small call of fewer than '.self::TESTS_WORTH_WATCHING.' tests, watching the files would cost more than replaying them saves');

            return [$run(), false];
        }
        $last = $this->runs[$step][$this->variablesHash] ?? null;
        if (class_exists(Carbon::class, false) && Carbon::hasTestNow()) {
            $this->state->refuse($this->piece, "a test sets Carbon's clock before the app boots");

            return [$this->state->timeGivenWay($this->piece, $run), false];
        }
        if ($last !== null && $this->same($last['given'], $given) && $this->same($last['read'], $this->read($last['conduct']))) {
            $this->misses[$step] = 0;
            if (! $last['conduct']->repeats) {
                return [$this->repeat($file, $last, $run), false];
            }
            $this->replayed[$step] = true;
            $this->count('used');

            return [$last['result'], true];
        }
        // A few tests that boot under variables of their own are not worth watching.
        $this->met[$step][$this->variablesHash] = ($this->met[$step][$this->variablesHash] ?? 0) + 1;
        if ($last === null && isset($this->runs[$step]) && $this->met[$step][$this->variablesHash] < self::BOOTS_WORTH_WATCHING) {
            return [$run(), false];
        }
        $this->misses[$step] = ($this->misses[$step] ?? 0) + 1;
        if ($this->misses[$step] > self::MAX_MISSES) {
            if (! isset($this->replayed[$step]) && $last !== null) {
                $this->state->refuse($this->piece, $this->state->fingerprint->paths->shorten($file).' reads settings, services or static properties that differ in each boot');
            }

            return [$this->state->timeGivenWay($this->piece, $run), false];
        }

        return [$this->runFirst($file, $step, $given, $run, $objection), false];
    }

    /** @param list<mixed> $given */
    private function runFirst(string $file, string $step, array $given, Closure $run, Closure $objection): mixed
    {
        $id = $this->state->fingerprint->of([$step, $given, $this->variablesHash]);
        [$conduct, $read] = $this->recall($id);
        if ($conduct !== null) {
            $result = $run();
        } else {
            [$result, $conduct] = $this->observer->observe($this->piece, $file, $run);
            // A script that an earlier boot included is not seen again.
            $conduct->scripts = array_values(array_unique([...$conduct->scripts, ...array_merge(...array_column(array_column($this->runs[$step] ?? [], 'conduct'), 'scripts'))]));
            $conduct->variation ??= $objection($result);
            $conduct->watchedBefore = $this->state->conducts->find($id) !== [];
            $read = $this->read($conduct);
            $this->state->conducts->keep($id, $conduct, $this->state->fingerprint->of($read));
        }
        $this->runs[$step][$this->variablesHash] = ['id' => $id, 'conduct' => $conduct, 'given' => $given, 'read' => $read, 'result' => $result];
        $this->report($conduct);

        return $result;
    }

    /** @return array{Conduct|null, list<mixed>} what the file did in an earlier run that stands for this one */
    private function recall(string $id): array
    {
        $known = $this->state->conducts->find($id);
        $latest = reset($known);
        // To run a file is always right, so one that no watched run could replay is not worth watching again.
        if ($latest !== false && $latest->watchedBefore && array_filter($known, static fn (Conduct $conduct): bool => $conduct->mayBeReplayed()) === []) {
            return [$latest, $this->read($latest)];
        }
        foreach ($known as $hash => $conduct) {
            $read = $this->read($conduct);
            if ("$hash" === $this->state->fingerprint->of($read)) {
                return [$conduct, $read];
            }
        }

        return [null, []];
    }

    /** @param array{id: string, conduct: Conduct, read: list<mixed>, result: mixed} $last */
    private function repeat(string $file, array $last, Closure $run): mixed
    {
        $conduct = $last['conduct'];
        $result = ($conduct->effect ?? $conduct->variation) ? $this->state->timeGivenWay($this->piece, $run) : $run();
        if ($conduct->mayBeReplayed()) {
            $conduct->repeats = $this->same($last['result'], $result);
            $conduct->variation = $conduct->repeats ? null : $this->state->fingerprint->paths->shorten($file).' gives something else in each boot';
            $this->state->conducts->keep($last['id'], $conduct, $this->state->fingerprint->of($last['read']));
            if (! $conduct->repeats) {
                $this->report($conduct);
            }
        }

        return $result;
    }

    private function report(Conduct $conduct): void
    {
        $reason = $conduct->effect ?? $conduct->variation;
        if ($reason === null) {
            $this->count('built');
        } elseif ($reason !== '') {
            $this->state->refuse($this->piece, $reason);
        }
    }

    /** @param 'used'|'built' $what */
    private function count(string $what): void
    {
        if (! isset($this->counted[$what])) {
            $this->counted[$what] = true;
            $this->state->count($this->piece, $what);
        }
    }

    /** @return list<mixed> the present state of all that the file was seen to read */
    private function read(Conduct $conduct): array
    {
        $inputs = $this->state->inputs;
        $statics = [];
        foreach ($conduct->statics as $name) {
            [$class, $property] = explode('::$', $name);
            if (class_exists($class, false)) {
                $statics[$name] = new ReflectionProperty($class, $property);
            }
        }

        return [
            $inputs->files([...$conduct->scripts, ...$conduct->paths]), array_map($inputs->isFolder(...), $conduct->paths), array_map($inputs->listing(...), $conduct->folders),
            Statics::changed($statics), array_map($this->state->fingerprint->of(...), Services::made($conduct->services)), $conduct->readsConfig ? $this->config->all() : [],
            StaticVariables::values($conduct->staticVariables),
            $conduct->readsGlobals ? array_diff_key($GLOBALS, ['argv' => 0, 'argc' => 0, '_SERVER' => 0, '_ENV' => 0, '__composer_autoload_files' => 0]) : [],
        ];
    }

    /** Each boot makes its closures and objects anew, serialised ones too, so those are compared by what they hold. */
    private function same(mixed $was, mixed $is): bool
    {
        if ($was === $is) {
            return true;
        }
        if (! is_array($was) || ! is_array($is)) {
            return (is_object($was) || is_string($was)) && $this->state->fingerprint->of($was) === $this->state->fingerprint->of($is);
        }
        foreach ($was as $key => $value) {
            if (! array_key_exists($key, $is) || ! $this->same($value, $is[$key])) {
                return false;
            }
        }

        return array_keys($was) === array_keys($is);
    }
}
