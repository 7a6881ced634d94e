<?php

declare(strict_types=1);

namespace Probe\Worker\Snippet;

use Closure;
use Composer\Autoload\ClassLoader;
use ErrorException;
use LogicException;
use Probe\Worker\Confine\Native\Hold;
use Probe\Worker\Confine\Native\Rewriter;
use Probe\Worker\Confine\Policy;
use Probe\Worker\Confine\ProgramBlock;
use Probe\Worker\Events\Detail;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Process\Environment;
use Probe\Worker\Process\ExitNotice;
use Probe\Worker\Process\Restart;
use Probe\Worker\Process\ScriptCache;
use Probe\Worker\Process\Server;
use Probe\Worker\Process\WarmUp;
use Probe\Worker\Protocol\Channel;
use Probe\Worker\Protocol\Slot;
use Probe\Worker\Protocol\SnippetJob;
use Probe\Worker\Record\FileStream;
use Probe\Worker\Record\Recorder;
use Probe\Worker\Record\Taps;
use Throwable;

/** Boots the project, and then either runs one snippet or parks and forks for each. */
final class Session
{
    /** Stands in for no limit, so that endless recursion ends before the machine's memory does. */
    private const MEMORY_LIMIT = '512M';

    private const HOW_TO_ALLOW = 'Use --database=host or `harmless: false`.';

    private readonly Channel $channel;

    private ClassLoader $composer;

    private ?App $app = null;

    private Policy $policy;

    private ShortNames $shortNames;

    private Dumps $dumps;

    public function __construct(private SnippetJob $job, private readonly Slot $slot, private readonly ScriptCache $cache)
    {
        $this->channel = new Channel;
    }

    public function serve(): never
    {
        chdir($this->job->setup->root);
        Environment::takeLimits($this->slot);
        Environment::replace($this->slot->env);
        Environment::setCommandLine('artisan', []);
        if (ini_get('memory_limit') === '-1') {
            ini_set('memory_limit', self::MEMORY_LIMIT);
        }
        register_shutdown_function($this->shutDown(...));

        // Even a boot that serves one snippet needs the taps, which keep its migrations from starting a program.
        $recorder = new Recorder($this->job, $this->slot, $this->channel);
        $recorder->tapCalls($this->job->needsTaps() ? $this->cache->needingTaps() : []);
        // Composer loads the project's helper functions at once, and a snippet may call them.
        Rewriter::install(new Taps($this->job->setup->vendor, $this->slot));
        $this->attempt(fn (): null => $this->boot($recorder));
        $isFork = $this->job->parks();
        if ($isFork) {
            $this->forkForEach($recorder);
        } else {
            $this->endBoot();
            $this->policy->enterFork();
        }
        $this->attempt($this->answer(...));
        if ($isFork) {
            ExitNotice::send();
        }
        $this->end();
    }

    private function boot(Recorder $recorder): null
    {
        $this->composer = require $this->job->setup->vendor.'/autoload.php';
        $hooks = new Hooks($this->composer, $this->slot);
        $recorder->hook($hooks);
        if ($this->job->laravel) {
            $this->app = new App($hooks, $this->channel, $this->job, $this->slot, $recorder);
        }
        $this->policy = $this->app->policy ?? $this->confineWithoutLaravel($hooks);
        set_error_handler(self::raise(...));
        $this->channel->booted($this->app?->migrateError);
        if ($this->job->prepare !== '') {
            $prepare = fn (): mixed => Code::run($this->job->prepare);
            if ($this->job->isolate && $this->app !== null) {
                $this->app->fill($prepare);
            } else {
                $prepare();
            }
        }
        $this->app?->disconnect();
        $this->shortNames = new ShortNames(new ProjectClasses($this->composer));
        $this->dumps = new Dumps($this->channel);

        return null;
    }

    private function confineWithoutLaravel(Hooks $hooks): Policy
    {
        $policy = new Policy($hooks, $this->job->setup->root, $this->slot);
        if ($this->job->isConfined()) {
            $policy->confineFiles();
            $policy->refuseOutbound('a snippet is to change nothing. '.self::HOW_TO_ALLOW);
        }
        $hooks->rewritesAll = $this->job->isConfined() || $this->job->isolate;

        return $policy;
    }

    private function endBoot(): void
    {
        FileStream::uninstall();
        // No tap sees a program that a package starts by a name which it is handed, as in `collect($lines)->each('exec')`.
        if ($this->job->isConfined()) {
            ProgramBlock::start();
        }
    }

    /** Returns only in a child, which has the job that it was forked for. */
    private function forkForEach(Recorder $recorder): void
    {
        $recorder->report();
        $this->endBoot();
        WarmUp::compile($this->job->preload);
        $this->channel->parked($this->cache->takeNewScripts());

        $spare = Spare::forkForEach(new Server($this->cache, parked: true), function (array $scripts): void {
            WarmUp::load($this->composer, $scripts);
        });
        $this->policy->enterFork();
        $request = $spare->awaitRequest();
        $this->cache->admitFilesOlderThan($request->settled);
        $this->channel->adopt();
        $this->job = $request->snippet();
        Environment::takeLimits($request->slot);
        Environment::update($this->slot->env, $request->slot->env);
    }

    private function answer(): void
    {
        $known = count(get_included_files());
        $this->channel->snippetStarted();
        if ($this->job->isolate) {
            Hold::$advice = Rollback::ADVICE;
            $this->app?->rollback->begin();
        }
        $outdated = $this->job->checksBootReads ? $this->app?->bootReads->outdated() : null;
        if ($outdated !== null) {
            $this->rollBack();
            (new Restart($this->slot->scratch))->because($outdated);
        }
        $this->dumps->limitTo($this->job->maxValueBytes);
        try {
            $variables = $this->job->variables !== null ? Code::run("return {$this->job->variables}") : [];
            $json = Value::encode(Code::run($this->job->code, $variables, $this->shortNames), $this->job->maxValueBytes);
        } finally {
            $this->rollBack();
            $included = get_included_files();
            if (count($included) !== $known) {
                $this->channel->snippetLoaded(array_slice($included, $known));
            }
        }
        $this->channel->answer($json);
    }

    private function rollBack(): void
    {
        Hold::releaseAll();
        $this->app?->rollback->end();
    }

    private function attempt(Closure $step): void
    {
        try {
            $step();
        } catch (Throwable $error) {
            $this->channel->problem(Detail::of($error));
            $this->end();
        }
    }

    /** A warning is a failure, as under Laravel. PHP's remark on `use DB;` is not. */
    private static function raise(int $level, string $message, string $file, int $line): bool
    {
        if (ProgramBlock::caused($message)) {
            throw new LogicException('Probe refused to start a program through '.strstr($message, '(', true).'(), because it could not check the command. '.self::HOW_TO_ALLOW);
        }
        if (error_reporting() & $level & ~(E_DEPRECATED | E_USER_DEPRECATED) && ! str_starts_with($message, 'The use statement with non-compound name')) {
            throw new ErrorException($message, 0, $level, $file, $line);
        }

        return true;
    }

    /** It is the first shutdown function, and lets no other run, since those of the boot would find nothing to roll them back. */
    private function shutDown(): never
    {
        ini_set('memory_limit', '-1');
        $detail = Detail::ofLastFatal();
        if ($detail !== null) {
            $this->channel->fatal($detail);
            $this->end();
        }
        // With a string, the code that the snippet gave to exit() stays.
        exit('');
    }

    /** PHP's own exit would take longer than the snippet did, and would have the app report the snippet's fault as its own. */
    private function end(): never
    {
        if (function_exists('posix_kill')) {
            posix_kill((int) getmypid(), 9);
        }
        exit(0);
    }
}
