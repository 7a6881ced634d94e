<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

use Closure;
use Composer\Autoload\ClassLoader;
use Illuminate\Foundation\Application;
use League\Flysystem\Local\LocalFilesystemAdapter;
use Probe\Worker\Boot\Deferral;
use Probe\Worker\Boot\Fingerprint;
use Probe\Worker\Boot\Outputs;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Process\Runtime;
use Probe\Worker\Protocol\BootJob;
use Probe\Worker\Protocol\Channel;
use Probe\Worker\Protocol\FrameworkJob;
use Probe\Worker\Protocol\Recording;
use Probe\Worker\Protocol\Slot;
use Probe\Worker\Protocol\SnippetJob;
use Probe\Worker\Protocol\TestsJob;
use Probe\Worker\Tables\UsedTables;

/** Records every input that one process is seen to use, and sends them as the process ends. The runner turns them into input keys. */
final class Recorder
{
    public readonly ObservedInputs $observed;

    public readonly Processes $processes;

    public ?Outputs $outputs = null;

    /** Only a fork that runs tests as they are, with nobody watching their lines, has them. */
    public readonly ?Markers $markers;

    /** Of those, only a fork server and its children have them. */
    public readonly ?Lookups $lookups;

    public ?UsedTables $tables = null;

    /** @var array<string, bool> each that was read, and whether for more than the config and routes */
    private array $variables = [];

    /** @var array<string, true> those that a config or routes file read */
    private array $bootOnlyVariables = [];

    /** @var list<string> files that prepared state stands in for */
    private array $inherited = [];

    /** @var array<string, string> */
    private readonly array $php;

    /** @var array<string, array<string, mixed>> each place where an extension, or a call that could not be tapped, may have read files */
    private array $unseen = [];

    private readonly string $root;

    private readonly string $vendor;

    /** A snippet's boot has none. */
    private readonly ?Recording $recording;

    private readonly Skips $skips;

    private ?Translations $translations = null;

    /** How many of the included files the fork server has reported. */
    private int $reported = 0;

    private bool $findingDataSets = false;

    public function __construct(private readonly FrameworkJob|SnippetJob $job, private readonly Slot $slot, private readonly Channel $channel)
    {
        $this->root = $job->setup->root;
        $this->recording = $job instanceof FrameworkJob ? $job->recording : null;
        $this->observed = ObservedInputs::of($this->root, $slot);
        $this->php = Runtime::identity();
        $this->processes = new Processes;
        $this->vendor = $job->setup->vendorPrefix();
        $this->skips = new Skips($this->vendor);
        $watched = array_map(fn (string $file): string => "$this->root/$file", $this->recording->scripts ?? []);
        $marks = $job instanceof TestsJob && $job->replacement === null && ! $job->framework->coverage && ! $job->framework->debug;
        $this->lookups = $marks && $job->parks() ? new Lookups(realpath($this->vendor).'/', $slot) : null;
        $this->markers = $marks ? new Markers($this->root, $this->vendor, $slot->hooks, $this->observed, $watched, $this->lookups) : null;
        FileStream::watchIncludes([...$watched, ...$this->lookups?->helperScripts() ?? []]);
        FileStream::install($this->observed);
        if ($job instanceof TestsJob && ! $job->parks()) {
            $this->listFoundPaths();
        }
    }

    /**
     * Has every script that loads from now on tell of the calls that use no stream.
     *
     * @param  list<string>  $cached  the scripts that opcache holds without their taps
     */
    public function tapCalls(array $cached): void
    {
        Calls::$recorder = $this;
        ZipStream::install();
        $taps = new Taps($this->vendor, $this->slot);
        FileStream::watchIncludes($cached);
        FileStream::$rewrite = function (string $script, string $source) use ($taps): ?string {
            $sites = $taps->in($script, $source);
            foreach ($sites->untapped ?? [] as [$reach, $name, $line]) {
                $this->useUnseen($reach, $name, new Caller($script, $line, $this->observed->bootOnly ? $script : ''));
            }

            return $this->lookups?->rewrite($script, $sites->source ?? $source) ?? $sites?->source;
        };
    }

    /** Records what these libraries read without a stream, and leaves out what cannot matter to a test. */
    public function hook(Hooks $hooks): void
    {
        foreach (['get', 'has'] as $method) {
            $hooks->around('Dotenv\Repository\AdapterRepository', $method, function (Closure $original, array $arguments): mixed {
                $this->readVariable($arguments[0]);

                return $original(...$arguments);
            });
        }
        // A database's own client loads a schema dump, and reads nothing else.
        foreach (['SqliteSchemaState', 'MySqlSchemaState', 'MariaDbSchemaState', 'PostgresSchemaState'] as $class) {
            $hooks->around("Illuminate\\Database\\Schema\\$class", 'load', function (Closure $original, array $arguments): mixed {
                $this->look($arguments[0], ObservedInputs::READ);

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

        $this->skips->hook($hooks, $this->readVariable(...));
        new Views($hooks, $this->vendor);
        ErrorPage::install($hooks);
        new RootPackage($hooks, $this, $this->vendor);
        foreach (['lastModified' => 'mtime', 'visibility' => 'mode'] as $method => $attribute) {
            $hooks->around(LocalFilesystemAdapter::class, $method, function (Closure $original, array $arguments, LocalFilesystemAdapter $disk) use ($attribute): mixed {
                $this->askAttributes(Closure::bind(static fn (): string => $disk->prefixer->prefixPath($arguments[0]), null, LocalFilesystemAdapter::class)(), [$attribute]);

                return $original(...$arguments);
            }, required: false);
        }
        if ($this->recording?->laravel) {
            // This takes only the autoload rules from composer.json, and the coordinator watches those.
            $hooks->around(Application::class, 'getNamespace', function (Closure $original, array $arguments, Application $app): mixed {
                return $app->basePath() === $this->root ? self::unseen($original, $arguments) : $original(...$arguments);
            }, required: false);
            $fingerprint = new Fingerprint($this->job->setup, $this->slot);
            $known = $this->job instanceof BootJob ? null : $this->recording->deferred;
            $this->outputs = new Outputs($hooks, $this->observed, $fingerprint, new Deferral($hooks, $fingerprint, $known));
            // A reference boot is checked by whole files.
            if (! $this->job instanceof BootJob) {
                $this->translations = new Translations($hooks, $this->observed, $this->root, $this->vendor);
                $this->tables = new UsedTables($hooks, $this->observed, $this->outputs);
            }
        }
    }

    /** @param ObservedInputs::FOUND|ObservedInputs::LOADED|ObservedInputs::READ $level */
    public function look(string $path, int $level): void
    {
        FileStream::unseen(fn (): null => $this->observed->look($path, $level));
    }

    public function readVariable(string $name): void
    {
        $this->variables[$name] = ($this->variables[$name] ?? false) || ! $this->observed->bootOnly;
        if ($this->observed->bootOnly) {
            $this->bootOnlyVariables[$name] = true;
            $this->outputs?->dotenv->readForBoot($name);
        }
    }

    /** An extension is about to open the file, and may create it. */
    public function openNatively(string $path): void
    {
        FileStream::unseen(function () use ($path): void {
            $this->observed->look($path, ObservedInputs::READ);
            if (! file_exists($path)) {
                $this->observed->change($path);
            }
        });
    }

    /** @param list<string> $attributes those that the process asks of the path. They do not count if it has changed the path itself */
    public function askAttributes(string $given, array $attributes): void
    {
        $path = str_contains($given, '://') ? null : FileStream::unseen(fn (): ?string => file_exists($given) ? $this->observed->unchanged($given) : null);
        foreach ($path === null ? [] : $attributes as $attribute) {
            $this->useUnseen(Calls::ATTRIBUTE, "$attribute $path", $this->caller());
        }
    }

    /** @param Calls::NAMES|Calls::ASSETS|Calls::TREE|Calls::VARIABLES|Calls::ATTRIBUTE|Calls::ROOT_PACKAGE $reach */
    public function useUnseen(string $reach, string $name, Caller $caller): void
    {
        $this->unseen["$name $caller->file $caller->step"] ??= ['reach' => $reach, 'name' => $name, 'caller' => (array) $caller];
    }

    public function caller(): Caller
    {
        return Caller::find($this->root, $this->vendor);
    }

    /**
     * Runs work whose result other processes will reuse.
     *
     * @return array{mixed, array<string, mixed>} the result, and what they must replay()
     */
    public function trace(Closure $work): array
    {
        $before = count(get_included_files());
        $earlier = $this->takeNotes();
        $this->observed->startTrace();
        $this->outputs?->startTrace();
        try {
            $result = $work();
        } finally {
            $trace = ['looks' => $this->observed->endTrace(), 'keys' => $this->outputs?->endTrace() ?? []] + $this->takeNotes();
            $this->addNotes($earlier);
            $this->addNotes($trace);
        }
        $trace['included'] = self::withoutProbe(array_slice(get_included_files(), $before));
        $trace['bodies'] = $this->markers?->trace();
        $trace['lookups'] = FileStream::unseen(fn (): ?array => $this->lookups?->account());
        // A look at a file with markers was no include.
        $included = array_diff_key(array_flip($trace['included']), $trace['bodies']['marked'] ?? []);
        $trace['looks'] = array_filter($trace['looks'], static fn (array $look): bool => ! isset($included[$look[0]]));

        return [$result, $trace];
    }

    /** @param array<string, mixed>|null $trace */
    public function canReplay(?array $trace): bool
    {
        return $trace !== null && ($this->markers === null || $trace['bodies'] !== null) && ($this->lookups === null || $trace['lookups'] !== null);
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
                    ObservedInputs::CHANGED => null,
                    ObservedInputs::LISTED => $this->observed->list($path, is_dir($path) ? scandir($path) : []),
                    default => $this->observed->look($path, $level),
                };
            }
        });
        array_push($this->inherited, ...$trace['included'], ...$code);
        $this->addNotes($trace);
        $this->outputs?->replay($trace['keys']);
        $this->markers?->replay($trace['bodies']);
        $this->lookups?->replay($trace['lookups']);
    }

    /**
     * In a child of the fork server, whose own report stands for all so far.
     *
     * @param  list<string>  $cached  the scripts that opcache holds without their taps
     */
    public function startAfresh(array $cached): void
    {
        FileStream::watchIncludes($cached);
        $this->reported = count(get_included_files());
        $this->processes->startAfresh();
        $this->observed->forget();
        FileStream::cachedStat()->clear();
        $this->listFoundPaths();
        $this->tables?->startAfresh();
    }

    public function report(): void
    {
        FileStream::unseen(function (): void {
            // This process may have entered more of a class that the fork server loaded.
            $preloaded = array_filter(array_slice(get_included_files(), 0, $this->reported), fn (string $file): bool => (bool) $this->markers?->hasServed($file));
            $included = [...$preloaded, ...array_slice(get_included_files(), $this->reported), ...array_diff($this->inherited, get_included_files())];
            // A script from a stream of its own, such as a serialised closure, is no file. One in a phar is part of that.
            foreach (preg_grep('#^phar://.+?\.phar/#', $included) ?: [] as $script) {
                $this->observed->look((string) preg_replace('#^phar://(.+?\.phar)/.*#s', '$1', $script), ObservedInputs::READ);
            }
            $included = preg_grep('#^/#', $included) ?: [];
            $this->observed->bootOnly = false;
            // This comes first, since the report below counts each included script as used.
            $tables = $this->tables?->report();
            $this->channel->observed($this->observed->report($included) + [
                'included' => self::withoutProbe($included),
                'marked' => (object) ($this->markers?->report() ?? []),
                'lookups' => $this->reportLookups(),
                'variables' => array_map(strval(...), array_keys($this->variables)),
                'variables_behind' => array_map(strval(...), array_keys($this->bootOnlyVariables)),
                'variables_only_behind' => array_map(strval(...), array_keys($this->variables, false, true)),
                'blind' => $this->blind() ?? (function_exists('pcntl_waitpid') && pcntl_waitpid(-1, $status, WNOHANG) !== -1 ? 'it leaves a process running' : ''),
                'commands' => array_values($this->processes->commands),
                'unseen' => array_values($this->unseen),
                'translations' => (object) $this->translations?->report(),
                'tables' => $tables,
                'skips' => $this->skips->report($this->job instanceof FrameworkJob && $this->job->framework->isPest ? $this->testSources() : []),
                'class_map' => array_filter(spl_autoload_functions(), self::trustsItsMap(...)) !== [],
                'php' => $this->php + ['probe' => $this->slot->build],
            ] + ($this->outputs?->report() ?? []));
        });
    }

    /** Lists each folder that a pattern of glob() could reach. */
    public function searchFor(string $pattern): void
    {
        $fixed = strcspn($pattern, '*?[{');
        if ($fixed === strlen($pattern)) {
            $this->look($pattern, ObservedInputs::FOUND);
        } else {
            FileStream::unseen(fn (): null => $this->listDown(dirname(substr($pattern, 0, $fixed).'x'), substr_count($pattern, '/', $fixed)));
        }
    }

    private function listFoundPaths(): void
    {
        FileStream::cachedStat()->found = FileStream::unseen(fn (): FoundPaths => new FoundPaths($this->slot->scratch));
    }

    /** @return array{asked: list<string>, listed: list<string>}|null null unless every lookup was seen */
    private function reportLookups(): ?array
    {
        $account = $this->lookups?->account();

        return $account === null || ! $account['complete'] ? null : ['asked' => array_keys($account['asked']), 'listed' => array_keys($account['listed'])];
    }

    /** @return array<string, mixed> all that was noted so far apart from paths and outputs, which is then forgotten */
    private function takeNotes(): array
    {
        $notes = ['variables' => $this->variables, 'unseen' => $this->unseen, 'commands' => $this->processes->commands, 'blind' => $this->blind()];
        [$this->variables, $this->unseen, $this->observed->blind] = [[], [], null];
        $this->processes->forget();

        return $notes;
    }

    /** @param array<string, mixed> $notes */
    private function addNotes(array $notes): void
    {
        $this->variables = array_filter($notes['variables']) + $this->variables + $notes['variables'];
        $this->unseen += $notes['unseen'];
        $this->processes->commands += $notes['commands'];
        $this->observed->blind ??= $notes['blind'];
    }

    private function listDown(string $folder, int $depth): null
    {
        $this->observed->list($folder, $entries = is_dir($folder) && is_readable($folder) ? scandir($folder) : []);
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
        return $this->processes->ignore(static fn (): mixed => self::unseen($original, $arguments));
    }

    /** @return list<string> the loaded scripts in the project's folders of tests */
    private function testSources(): array
    {
        $own = array_filter(get_included_files(), fn (string $file): bool => str_starts_with($file, "$this->root/") && ! str_starts_with($file, $this->vendor));

        return array_values(array_filter($own, fn (string $file): bool => (bool) preg_match('#/tests?/|Test\.php$#i', substr($file, strlen($this->root)))));
    }

    /**
     * Each slot has its own copy of Probe's scripts, which another would take for the project's.
     *
     * @param  array<string>  $scripts
     * @return list<string>
     */
    private static function withoutProbe(array $scripts): array
    {
        return array_values(preg_grep('#^'.preg_quote(dirname(__DIR__, 2), '#').'#', $scripts, PREG_GREP_INVERT) ?: []);
    }

    private function blind(): ?string
    {
        return $this->observed->blind ?? ($this->processes->missedOne() ? 'it starts a process' : null);
    }

    /** Such a loader says that a class is missing without a look at the disk. */
    private static function trustsItsMap(mixed $loader): bool
    {
        return is_array($loader) && $loader[0] instanceof ClassLoader && $loader[0]->isClassMapAuthoritative();
    }
}
