<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Closure;
use Illuminate\Cache\Events\KeyForgotten;
use Illuminate\Cache\Events\KeyWritten;
use Illuminate\Container\Container;
use Illuminate\Database\Connection;
use Illuminate\Database\Events\QueryExecuted;
use Illuminate\Database\Seeder;
use Probe\Worker\Prepared\State;
use Probe\Worker\Record\FileStream;
use Probe\Worker\Record\ObservedInputs;
use Probe\Worker\Record\Watch;
use ReflectionClass;

/** Runs one real migration, and notes what it is seen to read and do. Each note of an effect reads "path:line does X". */
final class Migration
{
    /** Events that leave nothing for a test to find. */
    private const HARMLESS_EVENTS = '/^(Illuminate\\\\(Database|Console)\\\\Events\\\\|eloquent\.(boot|retrieved))/';

    /** SQL that reaches past the database. */
    public const BEYOND_THE_DATABASE = '/(^|;)\s*(set\s+(global|persist)\b|(create|alter|drop)\s+(database|role|user|system|event)\b|use\s|attach\s|notify\s)/i';

    /** These only find the line to name, once the effect has been seen. */
    private const WRITES_A_FILE = '/\b(file_put_contents|fopen|mkdir|rmdir|unlink|rename|copy|touch|chmod)\s*\(|\b(File|Storage|Artisan)::/';

    private const STARTS_A_PROCESS = '/(?<![\w>])(exec|shell_exec|system|passthru|proc_open|popen)\s*\(|\bProcess(::|\s*\()|\bArtisan::/';

    private const BINDS = '/(->|::)(bind|singleton|scoped)(If)?\s*\(/i';

    public Watch $watch;

    /** @var array<string, true> the config keys that it read */
    public array $keys = [];

    /** @var array<string, true> the variables that it read with env() */
    public array $variables = [];

    /** @var array<string, true> the events that it raised */
    public array $events = [];

    /** @var array<string, bool> the files of the migrations and seeders that ran, and whether each is a seeder */
    public array $steps = [];

    /** @var list<Statement> those on the default connection's database */
    public array $statements = [];

    /** @var array<string, true> the project's files that were on the stack at any query */
    public array $querying = [];

    /** @var array<string, true> the connections to other databases that it used */
    public array $connections = [];

    /** Its first effect outside the process and the database. */
    public ?string $outside = null;

    /** Its first effect inside the process, other than an event. */
    public ?string $inProcess = null;

    /** @var array<string, string> the events that may have left something for a test to find, each with its note */
    public array $raised = [];

    /** @var array<string, true> the files of the steps that had any such effect; '' stands for the command itself */
    public array $stepsWithEffects = [];

    /** Something that later code goes by, and that it left otherwise than it found it. */
    public ?string $changedMode = null;

    /** @var array<string, string> its writes to the cache, by store and key, but for those that it has removed again */
    public array $cached = [];

    /** @var array<string, true> the project's files that were on the stack at any write to the cache */
    public array $caching = [];

    /** Such a model may boot in another way once all migrations have run. */
    public ?string $queriedInBoot = null;

    /** The file of the step that is running. */
    private ?string $step = null;

    private readonly Residue $residue;

    private readonly Connection $connection;

    /** @var list<string> the scripts that were loaded before it */
    private readonly array $loadedBefore;

    public function __construct(private readonly State $state, private readonly Container $app, private readonly Sources $sources)
    {
        $this->connection = $app['db']->connection();
        $this->loadedBefore = get_included_files();
        $this->residue = new Residue($app, $this->connection, $sources);
    }

    public static function table(Connection $connection): string
    {
        $setting = Container::getInstance()['config']->get('database.migrations');

        return $connection->getTablePrefix().(is_array($setting) ? $setting['table'] ?? 'migrations' : $setting);
    }

    public function run(Request $request): int
    {
        $modes = $this->residue->modes();
        $watched = fn (): Watch => $this->watch = Watch::over($request->run(...), $this->state->setup->root, $this->state->slot);
        $overheard = fn (): mixed => Listeners::overhear(Fakes::laravelDispatcher($this->app), $this->hear(...), $watched);
        $this->keys = ConfigSpy::over($this->app, fn (): array => $this->variables = VariableSpy::over($overheard));
        $now = $this->residue->modes();
        foreach (array_keys($modes + $now) as $name) {
            if (($modes[$name] ?? null) !== ($now[$name] ?? null)) {
                $this->changedMode ??= $name;
            }
        }
        foreach (self::changed($this->watch) as $path) {
            $this->outside ??= 'the migrate command writes '.$this->sources->paths->shorten($path);
        }

        return $this->watch->result;
    }

    /** Runs one migration or seeder. Only a process that starts here counts, which leaves out the client that loads a schema dump. */
    public function step(object $step, Closure $work): mixed
    {
        [$outer, $file] = [$this->step, (string) (new ReflectionClass($step))->getFileName()];
        [$this->step, $this->steps[$file]] = [$file, $step instanceof Seeder];
        $before = $this->residue->now();
        [$hooks, $bindings] = [$this->residue->hookVersion(), new Bindings($this->app)];
        try {
            $watch = Watch::over(fn (): mixed => Syncing::without($this->connection, $work), $this->state->setup->root, $this->state->slot);
        } finally {
            $this->step = $outer;
        }
        $place = fn (string $pattern): string => FileStream::unseen(fn (): string => $this->sources->find([$file], $pattern) ?? $this->sources->paths->shorten($file));
        foreach (self::changed($watch) as $path) {
            $this->outside ??= $place(self::WRITES_A_FILE).' writes '.$this->sources->paths->shorten($path);
        }
        $rebound = $this->rebound($bindings);
        if ($this->residue->now() !== $before || $rebound !== null) {
            $this->inProcess ??= $this->sources->paths->shorten($file).' leaves a binding, a listener, a setting, a global or a static property';
            $this->stepsWithEffects[$file] = true;
        }
        if ($this->residue->hookVersion() !== $hooks) {
            $this->changedMode ??= 'the listeners or the global scopes';
        }
        if ($rebound !== null) {
            $this->changedMode ??= "the container's binding of $rebound";
        }
        if ($watch->startedProcess) {
            $this->outside ??= $place(self::STARTS_A_PROCESS).' starts a process';
        }

        return $watch->result;
    }

    public function reachesOutside(string $how): void
    {
        $this->outside ??= $this->place($this->stack())." $how";
    }

    /** Takes an event that may reach no listener. It still shows that a model is booting. */
    public function hearSilenced(mixed $event): void
    {
        if (is_string($event)) {
            $this->residue->hear($event);
        }
    }

    /** @return list<string> the paths that were written, moved or removed */
    public static function changed(Watch $watch): array
    {
        return array_column(array_filter($watch->touched, static fn (array $touch): bool => $touch[1] === ObservedInputs::CHANGED), 0);
    }

    /**
     * Names a service that a step has bound or replaced. A package may bind one whenever it is used, as Spatie's permissions do,
     * and so would for a test too. That is taken to be the case if the migration's own code binds nothing.
     */
    private function rebound(Bindings $before): ?string
    {
        $now = new Bindings($this->app);
        foreach ($now->changedSince($before) as $name) {
            $file = $now->reboundIn($name, $before);
            if ($file === null || $this->sources->isOwn($file) || $this->ownCodeBinds()) {
                return $name;
            }
        }

        return null;
    }

    private function ownCodeBinds(): bool
    {
        $ran = [...array_keys($this->steps + $this->querying), ...array_diff(get_included_files(), $this->loadedBefore)];

        return FileStream::unseen(fn (): ?string => $this->sources->find(array_filter($ran, $this->sources->isOwn(...)), self::BINDS)) !== null;
    }

    /** @param list<mixed> $payload */
    private function hear(string $event, array $payload): void
    {
        $this->events[$event] = true;
        $this->residue->hear($event);
        if ($event === QueryExecuted::class) {
            $this->query($payload[0]->connection, $payload[0]->sql);
        } elseif (! preg_match(self::HARMLESS_EVENTS, $event)) {
            $this->raised[$event] ??= $this->place($this->stack())." raises the event $event";
            $this->stepsWithEffects[$this->step ?? ''] = true;
        }
        if ($event === KeyWritten::class) {
            $this->cached[self::cacheKey($payload[0])] ??= $this->place($this->stack())." stores {$payload[0]->key} through the Cache";
            $this->caching += array_fill_keys(array_keys($this->stack()), true);
        } elseif ($event === KeyForgotten::class) {
            unset($this->cached[self::cacheKey($payload[0])]);
        }
    }

    /** Before Laravel 11, an event does not name its store. */
    private static function cacheKey(object $event): string
    {
        return serialize(array_intersect_key(get_object_vars($event), ['storeName' => 0, 'tags' => 0, 'key' => 0]));
    }

    private function query(Connection $connection, string $sql): void
    {
        $stack = $this->stack();
        $this->querying += array_fill_keys(array_keys($stack), true);
        if ($this->residue->isBooting()) {
            $this->queriedInBoot ??= $this->place($stack).' queries the database as a model boots';
        }
        $database = $connection->getDatabaseName();
        $isDefault = $connection->getName() === $this->connection->getName() || ($database === $this->connection->getDatabaseName() && $this->state->databases->owns($database));
        if (! $isDefault) {
            $this->connections[$connection->getName()] = true;
            $this->reachesOutside("uses the connection {$connection->getName()}");
        } elseif (preg_match(self::BEYOND_THE_DATABASE, $sql)) {
            $this->reachesOutside('runs `'.substr(trim($sql), 0, 40).'`');
        } elseif ($this->step !== null || $stack !== []) {
            $this->statements[] = new Statement($sql, $this->place($stack), array_keys($stack) ?: [(string) $this->step]);
        }
    }

    /** @return array<string, int> the project's files that the migration is now in, innermost first, each with its line */
    private function stack(): array
    {
        $stack = [];
        foreach (debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS) as $frame) {
            if (($frame['class'] ?? '') === Request::class) {
                break;
            }
            if (isset($frame['file']) && $this->sources->isOwn($frame['file'])) {
                $stack[$frame['file']] ??= $frame['line'] ?? 0;
            }
        }

        return $stack;
    }

    /** @param array<string, int> $stack */
    private function place(array $stack): string
    {
        return $stack === [] ? $this->sources->paths->shorten($this->step ?? 'the migrate command') : $this->sources->paths->shorten(key($stack)).':'.current($stack);
    }
}
