<?php

declare(strict_types=1);

namespace Probe\Worker;

use PHPUnit\Runner\Version;
use PHPUnit\Util\ExcludeList;
use Probe\Worker\Boot\Reference;
use Probe\Worker\Coverage\Measurement;
use Probe\Worker\Events\Clues;
use Probe\Worker\Events\Detail;
use Probe\Worker\Events\Reporter;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Laravel\AppPaths;
use Probe\Worker\Laravel\DiskWrites;
use Probe\Worker\Laravel\FrameworkStorage;
use Probe\Worker\Laravel\Isolation;
use Probe\Worker\Laravel\ProcessHooks;
use Probe\Worker\Laravel\Routes;
use Probe\Worker\Laravel\SqliteCopies;
use Probe\Worker\Laravel\Views;
use Probe\Worker\Mutation\Substitute;
use Probe\Worker\Pest\Adapter;
use Probe\Worker\Prepared\Boot;
use Probe\Worker\Prepared\State;
use Probe\Worker\Process\Channel;
use Probe\Worker\Process\Environment;
use Probe\Worker\Process\Pause;
use Probe\Worker\Process\Primer;
use Probe\Worker\Process\ScriptCache;
use Probe\Worker\Process\StatCache;
use Probe\Worker\Process\WarmUp;
use Probe\Worker\Record\FileStream;
use Probe\Worker\Record\Recorder;
use Probe\Worker\Record\Taps;
use Probe\Worker\Servers\IsolatedTests;
use Probe\Worker\Servers\Prune;
use Probe\Worker\Servers\Slot;
use Probe\Worker\Servers\TestDatabases;
use Probe\Worker\Servers\UnaskedMigrations;
use Probe\Worker\Suite\Arguments;
use Probe\Worker\Suite\Bootstrap;
use Probe\Worker\Suite\Discovery;
use Probe\Worker\Suite\Execution;
use Probe\Worker\Suite\Loader;
use Probe\Worker\Suite\Paths;
use Probe\Worker\Suite\Syntax;
use Throwable;

/**
 * One start of the project's own PHPUnit or Pest. Every job but a snippet goes through the runner, so
 * that its configuration, variables and bootstrap apply exactly as in a plain run.
 */
final class Job
{
    private ?State $prepared = null;

    private ?Recorder $recorder = null;

    private ?Primer $primer = null;

    private ?Substitute $substitute = null;

    /**
     * @param  array<string, mixed>  $job
     * @param  array{env: string, umask: int, hooks: string, scratch: string, prepared: string, build: string}  $slot
     */
    public function __construct(
        private readonly array $job,
        private readonly array $slot,
        private readonly Channel $channel,
        private readonly ScriptCache $cache,
        private readonly Pause $pause = new Pause,
    ) {}

    /** Returns the runner's script, for the caller to include. */
    public function prepare(): string
    {
        $paths = new Paths($this->job['root']);
        $script = $paths->absolute($this->job['runner']);
        chdir($this->job['root']);
        umask($this->slot['umask']);
        Environment::replace($this->slot['env']);
        Environment::setCommandLine($script, []);
        $this->channel->announces = $this->job['announce'] ?? false;
        if ($this->job['task'] === 'parse') {
            $this->channel->send('answer', ['answer' => Syntax::problems($paths, $this->job['scripts'])]);
            exit(0);
        }
        register_shutdown_function($this->reportEnd(...));
        if (isset($this->job['record'])) {
            $this->recorder = new Recorder($this->job, $this->slot, $this->channel);
            $this->recorder->tapCalls();
        }
        if (isset($this->job['source'])) {
            $this->substitute = new Substitute($paths->root, $this->slot, $this->channel, $this->taps());
            $this->substitute->tapCalls($this->job['tapped']);
            isset($this->job['prime']) || $this->substitute->assign($this->job['source']);
        }

        $vendor = $paths->absolute($this->job['vendor']);
        $composer = $this->job['task'] === 'warm' ? WarmUp::autoloader($vendor) : require "$vendor/autoload.php";
        $hooks = new Hooks($composer, $this->slot['hooks']);
        $this->substitute?->hook($composer, $hooks);
        if ($this->job['task'] === 'warm') {
            in_array('boot', $this->job['prepared'] ?? [], true) && Boot::install($hooks);
            WarmUp::load($composer, $this->job['scripts']);
            exit(0);
        }
        StatCache::clearOnAutoload();
        try {
            $this->install($hooks, $paths, $script);
        } catch (Throwable $error) {
            $this->channel->send('unsupported', ['detail' => Detail::of($error)]);
            exit(2);
        }

        return $script;
    }

    private function install(Hooks $hooks, Paths $paths, string $script): void
    {
        $major = (int) Version::series();
        $this->channel->send('runner', ['version' => Version::id()]);
        Environment::setCommandLine($script, Arguments::build($this->job, $this->slot['scratch'], $major));
        ExcludeList::addDirectory(dirname(__DIR__));

        $reporter = new Reporter($this->channel, $this->job['pest'], new Clues($this->channel, isset($this->job['debug'])));
        $reporter->clues->install($hooks, $major);
        $loader = new Loader($hooks, $reporter, $paths, $this->job);
        Bootstrap::install($hooks, $reporter, $script, $major, fn (): null => $this->prime($loader));
        $databases = Slot::of($paths->root, $this->slot, $this->job['call'] ?? uniqid());
        $appPaths = new AppPaths($hooks);
        // What a mutant, or a job that is to start again, leaves in a database must not reach later tests.
        $lasts = fn (): bool => $this->job['task'] === 'tests' && ! $this->substitute?->isMutant() && ! $databases->restart->isAsked;
        $copies = new SqliteCopies($paths->root, $this->slot['scratch'], "$databases->prepared/sqlite-$databases->token-", $lasts);
        Isolation::install($hooks, $loader, $appPaths, $paths->root, $copies);
        FrameworkStorage::install($hooks, $appPaths, $this->slot['scratch']);
        new ProcessHooks($hooks);
        TestDatabases::install($hooks, $databases, new UnaskedMigrations($hooks, $databases, $this->slot, $this->taps()), $this->recorder);
        is_file("$paths->root/artisan") && IsolatedTests::install($hooks, $paths->root, $paths->absolute($this->job['vendor']), $this->slot, $databases->call);
        $this->prepared = new State($hooks, $this->channel, $this->job, $this->slot, $this->recorder, $databases, $this->substitute);
        Views::install($hooks, $this->prepared->inputs);
        $this->recorder === null ? DiskWrites::install($hooks, $this->channel, $paths->root) : $this->recorder->hook($hooks);
        if ($this->job['pest']) {
            Adapter::install($hooks, $reporter);
        }

        match ($this->job['task']) {
            'discover' => new Discovery($hooks, $loader, $paths, $this->channel, $this->job['pest']),
            'routes' => Routes::install($loader, $paths, $this->channel),
            'prune' => Prune::install($loader, $this->channel, $databases, $this->job['prune']),
            'boot' => (new Reference($hooks, $this->recorder, $this->prepared))->answer($loader, $this->channel),
            'tests' => new Execution($hooks, $loader, $reporter, $this->job, $major, $this->pause),
        };
        if ($this->job['coverage'] ?? false) {
            Measurement::install($hooks, $loader, $this->channel, $this->job, $this->slot, $major);
        }
    }

    private function taps(): Taps
    {
        return new Taps($this->job['root'], $this->job['vendor'], $this->slot['hooks']);
    }

    /** If the job is to prime, this returns only in a child, as the job that that was given. */
    private function prime(Loader $loader): null
    {
        if (isset($this->job['prime']) && $this->primer === null) {
            $this->primer = new Primer($this->channel, $this->cache, $this->recorder);
            $loader->assign($job = $this->primer->serve($this->job['prime']));
            if ($this->substitute !== null) {
                FileStream::watchIncludes($job['tapped']);
                $this->substitute->assign($job['source']);
            }
            $this->channel->send('runner', ['version' => Version::id()]);
        }
        // No round of a watch has these, and a pause would count against a mutant's time.
        if ($this->substitute === null && ! isset($this->job['debug'])) {
            $this->pause->join(dirname($this->slot['scratch'], 2));
        }

        return null;
    }

    private function reportEnd(): void
    {
        // Loading a class takes memory, of which there may be none left.
        error_get_last() === null || ini_set('memory_limit', '-1');
        if (($detail = Detail::ofLastFatal()) !== null) {
            $this->channel->send('fatal', ['detail' => $detail]);
        }
        $this->prepared?->report();
        $vendor = realpath((new Paths($this->job['root']))->absolute($this->job['vendor'])).'/';
        $this->primer?->report($vendor);
        // No test swaps a package's file, Probe's own or a compiled view, and they are too many to look at.
        $others = [$vendor, __DIR__.'/', dirname($this->slot['scratch']).'/views/'];
        $own = preg_grep('#^(?!'.implode('|', array_map(static fn (string $folder): string => preg_quote($folder, '#'), $others)).')/#', get_included_files());
        $this->channel->send('included', [
            'scripts' => $this->cache->unwatched(get_included_files()),
            'replaced' => FileStream::unseen(fn (): array => $this->cache->replaced($own)),
        ]);
        // This puts it after the project's own shutdown functions.
        $this->recorder === null || register_shutdown_function(function (): void {
            ini_set('memory_limit', '-1');
            $this->recorder->report();
        });
    }
}
