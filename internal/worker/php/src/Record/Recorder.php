<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

use Closure;
use Composer\Autoload\ClassLoader;
use Probe\Worker\Boot\Deferral;
use Probe\Worker\Boot\Fingerprint;
use Probe\Worker\Boot\Outputs;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Laravel\Connections;
use Probe\Worker\Process\Channel;
use Probe\Worker\Process\Runtime;

/** Records all that one process takes in, and sends it as the process ends. The runner turns it into facts. */
final class Recorder
{
    private const SPAWNS = 'it starts a process';

    public readonly Footprint $footprint;

    public ?Outputs $outputs = null;

    /** @var array<string, true> */
    private array $variables = [];

    /** @var list<string> files that prepared state stands in for */
    private array $inherited = [];

    /** @var array<string, string> */
    private readonly array $php;

    /** What children had used when the last harmless one ended. */
    private int $childWork;

    /** How many of the included files a primed parent has reported. */
    private int $reported = 0;

    private bool $findingDataSets = false;

    /**
     * @param  array<string, mixed>  $job
     * @param  array<string, mixed>  $slot
     */
    public function __construct(private readonly array $job, private readonly array $slot, private readonly Channel $channel)
    {
        $this->footprint = new Footprint($job['root'], $slot);
        $this->php = Runtime::identity();
        $this->childWork = Watch::childWork();
        FileStream::watchIncludes(array_map(static fn (string $file): string => "{$job['root']}/$file", $job['record']['scripts'] ?? []));
        Shadows::declare($this, $job['shadows'] ?? []);
        FileStream::install($this->footprint);
    }

    /** Tells the footprint of what these libraries read without a stream, and keeps from it what cannot matter to a test. */
    public function hook(Hooks $hooks): void
    {
        $hooks->around('Dotenv\Repository\AdapterRepository', 'get', function (Closure $original, array $arguments): mixed {
            $this->variables[$arguments[0]] = true;

            return $original(...$arguments);
        });
        $hooks->around('Illuminate\Filesystem\Filesystem', 'glob', $this->glob(...));
        $hooks->around('Symfony\Component\Finder\Finder', 'in', $this->glob(...));
        $hooks->around('Illuminate\Database\Connectors\SQLiteConnector', 'connect', function (Closure $original, array $arguments): mixed {
            ($file = Connections::sqliteFile($arguments[0]['database'] ?? null)) === null || $this->look($file, Footprint::READ);

            return $original(...$arguments);
        });
        // A server's own client loads a schema dump, and reads nothing else.
        foreach (['MySqlSchemaState', 'MariaDbSchemaState', 'PostgresSchemaState'] as $class) {
            $hooks->around("Illuminate\\Database\\Schema\\$class", 'load', function (Closure $original, array $arguments): mixed {
                $this->look($arguments[0], Footprint::READ);

                return $this->harmlessChild($original, $arguments);
            }, required: false);
        }
        foreach (['readFromProcess', 'hasSttyAvailable'] as $method) {
            $hooks->around('Symfony\Component\Console\Terminal', $method, $this->harmlessChild(...), required: false);
        }

        // Whether a loaded file counts as the project's source does not depend on the other files there.
        $hooks->around('PHPUnit\TextUI\Configuration\SourceMapper', 'map', self::unseen(...), required: false);
        // Pest searches all tests for data set files. The coordinator watches for new ones.
        $hooks->around('Pest\Bootstrappers\BootFiles', 'bootDatasets', function (Closure $original, array $arguments): void {
            $this->findingDataSets = true;
            $original(...$arguments);
        }, required: false);
        $hooks->around('SebastianBergmann\FileIterator\Facade', 'getFilesAsArray', function (Closure $original, array $arguments): array {
            [$hidden, $this->findingDataSets] = [$this->findingDataSets, false];

            return $hidden ? self::unseen($original, $arguments) : $original(...$arguments);
        });

        $vendor = realpath($this->job['vendor']).'/';
        new Views($hooks, $vendor);
        if ($this->job['record']['laravel']) {
            $fingerprint = new Fingerprint($this->job['root'], $vendor, dirname($this->slot['scratch']));
            $known = $this->job['task'] === 'boot' ? null : $this->job['record']['deferred'] ?? [];
            $this->outputs = new Outputs($hooks, $this->footprint, $fingerprint, new Deferral($hooks, $fingerprint, $known));
        }
    }

    /** @param Footprint::FOUND|Footprint::LOADED|Footprint::READ $level */
    public function look(string $path, int $level): void
    {
        FileStream::unseen(fn (): null => $this->footprint->look($path, $level));
    }

    /**
     * Runs work whose result other processes will reuse.
     *
     * @return array{mixed, array<string, mixed>} the result, and what they must replay()
     */
    public function trace(Closure $work): array
    {
        $before = count(get_included_files());
        $this->footprint->startTrace();
        $this->outputs?->startTrace();
        try {
            $result = $work();
        } finally {
            $trace = ['looks' => $this->footprint->endTrace(), 'keys' => $this->outputs?->endTrace() ?? []];
        }
        $trace['included'] = array_slice(get_included_files(), $before);
        $included = array_flip($trace['included']);
        $trace['looks'] = array_filter($trace['looks'], static fn (array $look): bool => ! isset($included[$look[0]]));

        return [$result, $trace + ['variables' => $this->variables, 'blind' => $this->blind()]];
    }

    /**
     * @param  array<string, mixed>  $trace
     * @param  list<string>  $code  more source that the work ran
     */
    public function replay(array $trace, array $code): void
    {
        FileStream::unseen(function () use ($trace): void {
            foreach ($trace['looks'] as [$path, $level]) {
                match ($level) {
                    Footprint::CHANGED => null,
                    Footprint::LISTED => $this->footprint->list($path, is_dir($path) ? scandir($path) : []),
                    default => $this->footprint->look($path, $level),
                };
            }
        });
        array_push($this->inherited, ...$trace['included'], ...$code);
        $this->variables += $trace['variables'];
        $this->footprint->blind ??= $trace['blind'];
        $this->outputs?->replay($trace['keys']);
    }

    /**
     * In the child of a primed process, whose own report stands for all so far.
     *
     * @param  array<string, mixed>  $job
     */
    public function startAfresh(array $job): void
    {
        Shadows::declare($this, $job['shadows'] ?? []);
        [$this->reported, $this->childWork] = [count(get_included_files()), Watch::childWork()];
        $this->footprint->forget();
    }

    public function report(): void
    {
        FileStream::unseen(function (): void {
            $included = [...array_slice(get_included_files(), $this->reported), ...array_diff($this->inherited, get_included_files())];
            $this->footprint->behind = false;
            $this->channel->send('trail', ['trail' => $this->footprint->report($included) + [
                'included' => array_values(preg_grep('#^'.preg_quote(dirname(__DIR__, 2), '#').'#', $included, PREG_GREP_INVERT)),
                'variables' => array_map(strval(...), array_keys($this->variables)),
                'blind' => $this->blind() ?? (function_exists('pcntl_waitpid') && pcntl_waitpid(-1, $status, WNOHANG) !== -1 ? self::SPAWNS : ''),
                'class_map' => array_filter(spl_autoload_functions(), self::trustsItsMap(...)) !== [],
                'shadowed' => Shadows::$declared,
                'php' => $this->php + ['probe' => $this->slot['build']],
            ] + ($this->outputs?->report() ?? [])]);
        });
    }

    /** Lists each folder that a pattern of glob() could reach. */
    public function searchFor(string $pattern): void
    {
        $fixed = strcspn($pattern, '*?[{');
        $fixed === strlen($pattern)
            ? $this->look($pattern, Footprint::FOUND)
            : FileStream::unseen(fn (): null => $this->listDown(dirname(substr($pattern, 0, $fixed).'x'), substr_count($pattern, '/', $fixed)));
    }

    /** @param list<mixed> $arguments */
    private function glob(Closure $original, array $arguments): mixed
    {
        array_map($this->searchFor(...), array_map(strval(...), (array) $arguments[0]));

        return $original(...$arguments);
    }

    private function listDown(string $folder, int $depth): null
    {
        $this->footprint->list($folder, $entries = is_dir($folder) && is_readable($folder) ? scandir($folder) : []);
        foreach ($depth > 0 ? array_diff($entries, ['.', '..']) : [] as $entry) {
            $this->listDown("$folder/$entry", $depth - 1);
        }

        return null;
    }

    /** @param list<mixed> $arguments */
    private static function unseen(Closure $original, array $arguments): mixed
    {
        return FileStream::unseen(static fn (): mixed => $original(...$arguments));
    }

    /**
     * Symfony asks stty for the terminal's size.
     *
     * @param  list<mixed>  $arguments
     */
    private function harmlessChild(Closure $original, array $arguments): mixed
    {
        $this->blind();
        try {
            return self::unseen($original, $arguments);
        } finally {
            $this->childWork = Watch::childWork();
        }
    }

    private function blind(): ?string
    {
        return $this->footprint->blind ??= Watch::childWork() === $this->childWork ? null : self::SPAWNS;
    }

    /** Such a loader says that a class is missing without a look at the disk. */
    private static function trustsItsMap(mixed $loader): bool
    {
        return is_array($loader) && $loader[0] instanceof ClassLoader && $loader[0]->isClassMapAuthoritative();
    }
}
