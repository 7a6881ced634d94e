<?php

declare(strict_types=1);

namespace Probe\Worker;

use LogicException;
use PHPUnit\Runner\Version;
use PHPUnit\Util\ExcludeList;
use Probe\Worker\Boot\Reference;
use Probe\Worker\Confine\Native\Rewriter as NativeRewriter;
use Probe\Worker\Coverage\Measurement;
use Probe\Worker\Events\Detail;
use Probe\Worker\Events\FailureContext;
use Probe\Worker\Events\Reporter;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Laravel\AppPaths;
use Probe\Worker\Laravel\ConfinedBoot;
use Probe\Worker\Laravel\DiskWrites;
use Probe\Worker\Laravel\FrameworkStorage;
use Probe\Worker\Laravel\Isolation;
use Probe\Worker\Laravel\ProcessHooks;
use Probe\Worker\Laravel\Routes;
use Probe\Worker\Laravel\SqliteCopies;
use Probe\Worker\Laravel\SqliteNames;
use Probe\Worker\Laravel\Views;
use Probe\Worker\Mutation\Substitute;
use Probe\Worker\Pest\Adapter;
use Probe\Worker\Prepared\Boot;
use Probe\Worker\Prepared\Database\Marking;
use Probe\Worker\Prepared\State;
use Probe\Worker\Process\CompiledScripts;
use Probe\Worker\Process\Environment;
use Probe\Worker\Process\ForkServer;
use Probe\Worker\Process\GreenExit;
use Probe\Worker\Process\Pause;
use Probe\Worker\Process\ScriptCache;
use Probe\Worker\Process\StatCache;
use Probe\Worker\Process\Stop;
use Probe\Worker\Process\WarmUp;
use Probe\Worker\Protocol\BootJob;
use Probe\Worker\Protocol\Channel;
use Probe\Worker\Protocol\CompileJob;
use Probe\Worker\Protocol\DiscoverJob;
use Probe\Worker\Protocol\FrameworkJob;
use Probe\Worker\Protocol\ParseJob;
use Probe\Worker\Protocol\PruneJob;
use Probe\Worker\Protocol\RoutesJob;
use Probe\Worker\Protocol\Setup;
use Probe\Worker\Protocol\Slot;
use Probe\Worker\Protocol\TestsJob;
use Probe\Worker\Protocol\WarmJob;
use Probe\Worker\Record\Entered;
use Probe\Worker\Record\FileStream;
use Probe\Worker\Record\Markers;
use Probe\Worker\Record\ObservedInputs;
use Probe\Worker\Record\Recorder;
use Probe\Worker\Record\Taps;
use Probe\Worker\Servers\Databases;
use Probe\Worker\Servers\IsolatedTests;
use Probe\Worker\Servers\Prune;
use Probe\Worker\Servers\TestDatabases;
use Probe\Worker\Standby\Census;
use Probe\Worker\Suite\Arguments;
use Probe\Worker\Suite\Bootstrap;
use Probe\Worker\Suite\Compilation;
use Probe\Worker\Suite\Discovery;
use Probe\Worker\Suite\Execution;
use Probe\Worker\Suite\Loader;
use Probe\Worker\Suite\Syntax;
use Throwable;

/**
 * One start of the project's own PHPUnit or Pest. A job that loads the project goes through the framework, so
 * that its configuration, variables and bootstrap apply exactly as in a plain run. Only a snippet does not.
 */
final class FrameworkRun
{
    private readonly Setup $setup;

    private readonly Stop $stop;

    private readonly Pause $pause;

    private ?State $prepared = null;

    private ?Recorder $recorder = null;

    private ?Markers $markers = null;

    private ?ForkServer $forkServer = null;

    private ?Substitute $substitute = null;

    private ?Census $census = null;

    public function __construct(
        private readonly FrameworkJob $job,
        private readonly Slot $slot,
        private readonly Channel $channel,
        private readonly ScriptCache $cache,
    ) {
        $this->setup = $job->setup;
        $this->stop = new Stop($slot->scratch);
        $this->pause = new Pause($this->stop);
    }

    /** Returns the framework's script, for the caller to include. A job that needs no framework ends here. */
    public function prepare(): string
    {
        $script = $this->setup->paths->absolute($this->job->framework->script);
        chdir($this->setup->root);
        Environment::takeLimits($this->slot);
        Environment::replace($this->slot->env);
        Environment::setCommandLine($script, []);
        $this->channel->announces = $this->job instanceof TestsJob && $this->job->announce;
        if ($this->job instanceof ParseJob) {
            $this->channel->answer(Syntax::problems($this->setup->paths, $this->job->scripts));
            exit(0);
        }
        if ($this->job instanceof CompileJob) {
            Compilation::answer($this->job, $this->channel);
        }
        register_shutdown_function($this->reportEnd(...));
        $this->tapCalls();

        $composer = $this->job instanceof WarmJob ? WarmUp::autoloader($this->setup->vendor) : require "{$this->setup->vendor}/autoload.php";
        $hooks = new Hooks($composer, $this->slot);
        $this->substitute?->hook($composer, $hooks);
        if ($this->job instanceof WarmJob) {
            if (in_array('boot', $this->setup->prepared, true)) {
                Boot::install($hooks, $this->setup, $this->slot);
            }
            WarmUp::load($composer, $this->job->scripts);
            exit(0);
        }
        if ($this->job instanceof TestsJob && $this->job->isPrompt) {
            $this->census = new Census($composer, $hooks, $this->setup->vendorPrefix());
        }
        StatCache::clearOnAutoload();
        $this->markers = $this->recorder === null ? $this->markersForImage() : $this->recorder->markers;
        $this->markers?->install();
        try {
            $this->install($hooks, $script);
        } catch (Throwable $error) {
            $this->channel->unsupported(Detail::of($error));
            exit(2);
        }

        return $script;
    }

    /** The recorder and the substitute must see every script, so they come before Composer's autoloader. */
    private function tapCalls(): void
    {
        if ($this->job->recording !== null) {
            $this->recorder = new Recorder($this->job, $this->slot, $this->channel);
            $this->recorder->tapCalls($this->cache->needingTaps());
        } elseif ($this->job->isConfined()) {
            FileStream::watchIncludes($this->cache->needingTaps());
            FileStream::install(new ObservedInputs('/', ignored: '/^/'));
            FileStream::$rewrite = $this->taps()->rewrite(...);
        }
        // Composer loads the project's helper functions at once, and confined code may call them.
        if ($this->job->isConfined()) {
            NativeRewriter::install($this->taps());
        }
        if ($this->job->replacement !== null) {
            $this->substitute = new Substitute($this->setup->root, $this->setup->vendorPrefix(), $this->slot, $this->channel, $this->taps());
            $this->substitute->tapCalls($this->cache->needingTaps());
            if (! $this->job->parks()) {
                $this->substitute->assign($this->job->replacement);
            }
        }
    }

    private function markersForImage(): ?Markers
    {
        if (! Marking::pays($this->job, $this->slot)) {
            return null;
        }

        return new Markers($this->setup->root, $this->setup->vendorPrefix(), $this->slot->hooks, ObservedInputs::of($this->setup->root, $this->slot), [], null);
    }

    /** A later hook on a method wraps an earlier one, so the order here matters. */
    private function install(Hooks $hooks, string $script): void
    {
        $job = $this->job;
        $paths = $this->setup->paths;
        $major = (int) Version::series();
        $this->channel->frameworkStarted(Version::id());
        Environment::setCommandLine($script, Arguments::build($job->framework, $paths, $this->slot->scratch, $major));
        ExcludeList::addDirectory(__DIR__.'/..');

        $reporter = new Reporter($this->channel, $job->framework->isPest, new FailureContext($this->channel, $job->framework->debug));
        $reporter->failureContext->install($hooks, $major);
        $loader = new Loader($hooks, $reporter, $paths, $job);
        Bootstrap::install($hooks, $reporter, $script, $major, fn (): null => $this->beforeBootstrap($loader));
        // PHPUnit 9 has no step for the bootstrap if the project has none.
        $loader->beforeLoading[] = $this->joinPause(...);
        $this->stop->install($hooks, $major);
        $this->substitute?->endAtFailure($this->stop, $reporter);
        $databases = $this->isolate($hooks, $loader);
        $this->prepared = $prepared = new State($hooks, $this->channel, $job, $this->slot, $this->recorder, $databases, $this->substitute);
        $prepared->markers = $this->markers;
        $prepared->countTests = $job instanceof TestsJob && $job->isSmall ? $reporter->planned(...) : null;
        Views::install($hooks, $prepared->inputs);
        if ($job instanceof TestsJob && $job->isBatch() && $this->substitute === null) {
            Views::shareNewOnes($hooks, $this->cache);
        }
        if ($this->recorder === null) {
            DiskWrites::install($hooks, $this->channel, $paths->root);
        } else {
            $this->recorder->hook($hooks);
        }
        if ($job->framework->isPest) {
            Adapter::install($hooks, $reporter);
        }

        match (true) {
            $job instanceof TestsJob => new Execution($hooks, $loader, $reporter, $job, $major, $this->pause),
            $job instanceof DiscoverJob => new Discovery($hooks, $loader, $paths, $this->channel, $job->framework->isPest),
            $job instanceof RoutesJob => Routes::install($loader, $paths, $this->channel, new ConfinedBoot($hooks, $this->slot, $databases)),
            $job instanceof PruneJob => Prune::install($loader, $this->channel, $databases, $job, new ConfinedBoot($hooks, $this->slot, $databases)),
            $job instanceof BootJob && $this->recorder !== null => (new Reference($hooks, $job, $this->recorder, $prepared))->answer($loader, $this->channel),
            default => throw new LogicException('nothing serves this '.$job::class),
        };
        if ($job->framework->coverage) {
            Measurement::install($hooks, $loader, $this->channel, $job, $this->slot, $major);
        } elseif ($job instanceof TestsJob && ! $job->framework->debug && ($this->recorder !== null || $job->isPrompt)) {
            // These forks are short, so PHP's own exit would be much of their time. Any other shows a crash in that exit, as a plain run does.
            GreenExit::install($hooks, $job->framework->isPest);
        }
    }

    /** Gives the slot databases and framework storage of its own. */
    private function isolate(Hooks $hooks, Loader $loader): Databases
    {
        $root = $this->setup->root;
        $call = $this->setup->call ?? uniqid();
        $databases = Databases::of($root, $this->slot, $call);
        $appPaths = new AppPaths($hooks);
        // What a mutant, or a job that is to start again, leaves in a database must not reach later tests.
        $lasts = fn (): bool => $this->job instanceof TestsJob && ! $this->substitute?->isMutant() && ! $databases->restart->isAsked;
        $stored = "$databases->prepared/sqlite-$databases->token-";
        $copies = new SqliteCopies($root, $this->slot->scratch, $stored, $lasts);
        Isolation::install($hooks, $loader, $appPaths, $root, $copies, new SqliteNames($root, $this->slot->folder, $stored, $databases->restart));
        FrameworkStorage::install($hooks, $appPaths, $this->slot->scratch, $this->recorder === null && $this->substitute === null ? $call : '');
        new ProcessHooks($hooks);
        TestDatabases::install($hooks, $databases, $this->slot, $this->setup->vendor, $this->recorder);
        if (is_file("$root/artisan")) {
            IsolatedTests::install($hooks, $this->setup, $this->slot, $call);
        }

        return $databases;
    }

    private function taps(): Taps
    {
        return new Taps($this->setup->vendor, $this->slot);
    }

    private function beforeBootstrap(Loader $loader): null
    {
        $this->parkIfAsked($loader);
        $this->joinPause();
        $this->pause->waitIfAsked();
        if ($this->stop->isAsked()) {
            exit(2);
        }

        return null;
    }

    private function joinPause(): void
    {
        // No round of a watch has these, and a pause would count against a mutant's time.
        if ($this->substitute === null && ! $this->job->framework->debug) {
            $this->pause->join(dirname($this->slot->folder));
        }
    }

    /** If the job is to become the fork server, this returns only in a child, which then runs the job that it was forked for. */
    private function parkIfAsked(Loader $loader): void
    {
        if (! $this->job instanceof TestsJob || $this->job->preload === null || $this->forkServer !== null) {
            return;
        }
        $this->forkServer = new ForkServer($this->channel, $this->cache, $this->recorder, $this->setup->vendorPrefix());
        $job = $this->forkServer->serve($this->job->preload);
        $loader->assign($job);
        if ($this->substitute !== null) {
            FileStream::watchIncludes($this->cache->needingTaps());
            $this->substitute->assign($job->replacement ?? throw new LogicException('this fork server runs only controls and mutants'));
        }
        $this->channel->frameworkStarted(Version::id());
    }

    private function reportEnd(): void
    {
        // Loading a class takes memory, of which there may be none left.
        if (error_get_last() !== null) {
            ini_set('memory_limit', '-1');
        }
        $detail = Detail::ofLastFatal();
        if ($detail !== null) {
            $this->channel->fatal($detail);
        }
        $this->prepared?->report();
        $vendor = $this->setup->vendorPrefix();
        $this->forkServer?->report();
        // No test swaps a package's file, Probe's own or a compiled view, and they are too many to look at.
        $others = [$vendor, __DIR__.'/', "{$this->slot->folder}/views/"];
        $own = preg_grep('#^(?!'.implode('|', array_map(static fn (string $folder): string => preg_quote($folder, '#'), $others)).')/#', get_included_files()) ?: [];
        $outsidePackages = preg_grep('#^'.preg_quote($vendor, '#').'#', get_included_files(), PREG_GREP_INVERT) ?: [];
        FileStream::unseen(function (): void {
            $this->census?->report($this->channel);
        });
        $data = $this->recorder === null ? [] : FileStream::observed()?->filesRead() ?? [];
        $this->channel->included(
            scripts: $this->cache->unwatched(get_included_files()),
            replaced: FileStream::unseen(fn (): array => $this->cache->replaced($own)),
            compiled: FileStream::unseen(fn (): array => CompiledScripts::among($outsidePackages, $data, $this->setup->root, $this->slot)),
        );
        $recorder = $this->recorder;
        if ($recorder !== null) {
            // This puts it after the project's own shutdown functions.
            register_shutdown_function(static function () use ($recorder): void {
                ini_set('memory_limit', '-1');
                $recorder->report();
                // Destructors run later still.
                Entered::one()->onNews = $recorder->report(...);
            });
        }
    }
}
