<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Illuminate\Database\SQLiteConnection;
use Illuminate\Foundation\Application;
use PDO;
use Probe\Worker\Prepared\State;
use RuntimeException;

/**
 * Makes an image from one real migration, and decides how widely it serves:
 *
 * - every call, if the database is all that the migration changed and another would leave the same rows, but for timestamps and salts;
 * - one call, if the rows may hold the time or chance in any other way, since a plain run's are as old as its process;
 * - one slot in one call, if it had effects outside the process, which a ParaTest worker also has once.
 */
final class Builder
{
    /** Parts a reason from what follows from it. */
    public const SO = ', so ';

    /** Calls that reach outside the process with no sign, and those that read a folder with none. */
    private const UNSEEN_EFFECT = '/(?<![\w$>:])(curl_exec|curl_multi_exec|p?fsockopen|stream_socket_client|mysqli_connect|pg_connect|mail)\s*\('
        .'|\bnew\s+\\\\?(PDO|SQLite3|mysqli|Redis)\b|\b(file_get_contents|fopen|file)\s*\(\s*[\'"](http|ftp)/i';

    private const UNSEEN_READ = '/\bglob\s*\(/';

    private const EXTENDS_SQLITE = '/->(sqlite)?create(Function|Aggregate|Collation)\s*\(/i';

    private readonly Sources $sources;

    private readonly Migration $migration;

    private readonly Copier $copier;

    /** @var array<string, mixed> the connection's own state before the migration */
    private readonly array $session;

    /** @var array<string, mixed>|null */
    private ?array $trace = null;

    /** The Unix times between which the migration ran. */
    private int $began = 0;

    private int $ended = 0;

    public function __construct(private readonly State $state, private readonly Application $app, private readonly Request $request, private readonly Surroundings $before)
    {
        $this->sources = new Sources($state->setup->paths, $state->setup->vendorPrefix());
        $this->migration = new Migration($state, $app, $this->sources);
        $this->copier = Copiers::of($app['db']->connection(), $state);
        $this->session = $this->copier->connectionState();
    }

    /** Runs the real command, and returns its exit code. */
    public function migrate(Probes $probes): int
    {
        $run = fn (): int => $this->migration->run($this->request);
        $probes->migration = $this->migration;
        $this->began = time();
        try {
            // A test that is given the image depends on all that the migration read.
            [$code, $this->trace] = $this->state->recorder?->trace($run) ?? [$run(), null];
        } finally {
            $probes->migration = null;
            $this->ended = time();
        }

        return $code;
    }

    public function image(Inventory $inventory): Image
    {
        $reads = new Reads($this->state, $this->app, $this->request, $this->before, $this->migration, $this->sources);
        $files = array_keys($reads->inputs['files']);
        // Only an image that is SQL can have its timestamps renewed.
        $timestamps = $this->copier instanceof SqliteCopier ? new Timestamps($this->began, $this->ended) : null;
        $rows = new Repeatability($this->migration, $this->sources, $this->settingsOf($reads)."\n".self::textOf($files), $timestamps, $this->state->markers);
        $doubt = $rows->doubt($this->copier->values(Migration::table($this->app['db']->connection())));
        $outside = $this->outside();
        // Only the source may spell out what is kept of the process, so that no secret from a variable or a key's file is written to disk.
        $values = new Repeatability($this->migration, $this->sources, self::textOf(preg_grep('/\.php$/', $files) ?: []), null, $this->state->markers);
        $leftovers = $this->migration->cached === [] ? null : $inventory->ofCaches($this->migration, $values);
        $inProcess = $this->migration->inProcess ?? $this->changedSetting();
        $isFaked = $rows->hasRows && ($this->before->fakes !== [] || $this->before->clock !== '');
        $limit = $this->limit($outside, $doubt, $isFaked, $leftovers);
        if ($inProcess === null && $limit === null) {
            try {
                $leftovers = $inventory->ofApp($this->migration, $values);
            } catch (RuntimeException $error) {
                $inProcess = $error->getMessage();
            }
        }
        $holdsTime = $doubt !== null || $isFaked || ($timestamps->found ?? []) !== [];
        $name = $this->before->name(ofSlot: $outside !== null, ofFakes: $isFaked || ($doubt !== null && $this->before->clock !== ''));
        try {
            $copies = $this->copies($name, $limit === null ? $timestamps->found ?? [] : []);
        } catch (RuntimeException $error) {
            [$copies, $limit] = [[], $error->getMessage().self::SO.'each fork migrates: leave that out when testing'];
        }

        return new Image(
            $name, $copies, $this->before->values($reads->inputs), $limit, $this->before->call, $holdsTime ? $this->before->clock : null,
            $inProcess, $leftovers, $this->namedClasses($reads), array_values(array_intersect($reads->code, [...get_included_files(), ...$reads->listed])), $this->trace, $this->effects(),
            $this->state->markers !== null,
        );
    }

    /** @return array<string, string>|null a hash of each step that left something in the process, by its file; null if the migration had any other effect */
    public function effects(): ?array
    {
        $steps = array_keys($this->migration->stepsWithEffects);
        if (($this->outside() ?? $this->changedSetting() ?? $this->ownListener()) !== null || in_array('', $steps, true)) {
            return null;
        }

        return array_combine(array_map($this->sources->paths->shorten(...), $steps), array_map($this->state->inputs->file(...), $steps));
    }

    /** @return list<string> input keys for the config that the migration read, and the variables that it may have */
    public function settingsRead(): array
    {
        $source = [...$this->ran(), ...array_filter($this->migration->watch->included, $this->sources->isOwn(...))];
        $variables = array_keys($this->migration->variables + $this->sources->words($source));

        return [
            ...array_map(static fn (int|string $key): string => "config:$key", array_keys($this->migration->keys)),
            ...array_map(static fn (int|string $name): string => "env:$name", $variables),
        ];
    }

    /** Why the image serves one call only, with the cost and the fix. */
    private function limit(?string $outside, ?string $doubt, bool $isFaked, ?Leftovers $leftovers): ?string
    {
        if ($outside !== null) {
            return $outside.self::SO.'each runner migrates once in every call: skip that when testing';
        }
        $glob = $this->sources->find($this->ran(), self::UNSEEN_READ);
        $listener = $this->ownListener();
        [$cause, $fix] = match (true) {
            $doubt !== null => [$doubt, 'write fixed values'],
            $isFaked => ['a test sets the clock or fakes a service before rows are written', 'query the database first'],
            $glob !== null => ["$glob calls glob(), whose reads cannot be seen", 'use scandir() or File::files()'],
            ! $this->migration->watch->sawFiles => ['the project has a file:// wrapper of its own, which hides what is read', 'remove it'],
            // These are left for a test to find, and a call's first test does find them, as a plain run's does.
            $this->migration->cached !== [] && $leftovers === null => [current($this->migration->cached), 'skip that when testing'],
            $listener !== null => [$listener, 'do not listen when testing'],
            default => [null, null],
        };

        return $cause === null ? null : $cause.self::SO."every call migrates once: $fix";
    }

    private function outside(): ?string
    {
        $unseen = $this->sources->find($this->ran(), self::UNSEEN_EFFECT);

        return $this->migration->outside ?? match (true) {
            $unseen !== null => "$unseen opens a connection of its own",
            $this->eventsAreFaked() => 'the tests\' set-up fakes events, which hides what a migration does',
            default => null,
        };
    }

    private function changedSetting(): ?string
    {
        return match (true) {
            $this->before->config !== $this->app['config']->all() => ($this->sources->find($this->ran(), '/\bconfig\(\s*\[|config(\(\)->|::)set\b/i') ?? 'a migration').' changes the config',
            $this->session !== $this->copier->connectionState() && ! Copiers::isInMemory($this->app['db']->connection()) => 'a migration changes a setting of its connection',
            default => null,
        };
    }

    /** Packages listen to queries for their debug pages. Only the project's own listeners can matter to a test. */
    private function ownListener(): ?string
    {
        foreach (preg_grep('/^Illuminate\\\\Database\\\\Events\\\\/', array_keys($this->migration->events)) ?: [] as $event) {
            foreach (Listeners::places(Fakes::laravelDispatcher($this->app), $event) as [$file, $line]) {
                if ($this->sources->isOwn($file)) {
                    return $this->sources->paths->shorten($file).":$line listens for ".class_basename($event);
                }
            }
        }

        return null;
    }

    /**
     * Another SQLite database may not outlive the fork, so it is copied too. One on a server stays as the migration left it.
     *
     * @param  array<string, int>  $timestamps  those to renew whenever the default connection's copy is loaded
     * @return array<string, array<string, mixed>>
     */
    private function copies(string $name, array $timestamps): array
    {
        if ($this->migration->changedMode !== null) {
            throw new RuntimeException("a migration changes {$this->migration->changedMode} for good");
        }
        $default = $this->app['db']->connection();
        $extension = Copiers::isInMemory($default) ? $this->sources->find($this->ran(), self::EXTENDS_SQLITE) : null;
        if ($extension !== null) {
            throw new RuntimeException("$extension adds a function to SQLite");
        }
        $copies = [$default->getName() => $this->copier->take($name, $this->session) + ['timestamps' => $timestamps]];
        foreach (array_diff_key($this->app['db']->getConnections(), $copies) as $key => $other) {
            $wasUsed = isset($this->migration->connections[$key]) || ($this->eventsAreFaked() && $other->getRawPdo() instanceof PDO);
            if ($wasUsed && $other instanceof SQLiteConnection && $this->before->setting("database.connections.$key") !== null) {
                $copies[$key] = (new SqliteCopier($other))->take($name, []);
            }
        }

        return $copies;
    }

    private function eventsAreFaked(): bool
    {
        return in_array('events', $this->before->fakes, true);
    }

    /** @return list<string> the files that are known to have run */
    private function ran(): array
    {
        return array_keys($this->migration->steps + $this->migration->querying);
    }

    /** @param array<string> $files */
    private static function textOf(array $files): string
    {
        return implode("\n", array_map(static fn (string $file): string => (string) @file_get_contents($file), array_filter($files, is_file(...))));
    }

    /** All that the migration read other than files, as text. */
    private function settingsOf(Reads $reads): string
    {
        $values = [
            array_map($this->before->setting(...), array_keys($reads->inputs['config'])),
            array_map($this->before->variable(...), array_keys($reads->inputs['globals'])),
            array_intersect_key($this->before->constants, $reads->inputs['globals']),
        ];

        return (string) json_encode($values, JSON_PARTIAL_OUTPUT_ON_ERROR | JSON_UNESCAPED_UNICODE);
    }

    /** @return list<string> */
    private function namedClasses(Reads $reads): array
    {
        return array_values(array_filter(
            array_intersect($reads->listed, get_included_files()),
            fn (string $file): bool => $this->sources->find([$file], '/^\s*(final\s+)?class\s+\w/m') !== null,
        ));
    }
}
