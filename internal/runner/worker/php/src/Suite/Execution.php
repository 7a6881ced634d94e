<?php

declare(strict_types=1);

namespace Probe\Worker\Suite;

use Closure;
use PHPUnit\Event\Facade;
use PHPUnit\Framework\TestSuite;
use Probe\Worker\Events\LegacyListener;
use Probe\Worker\Events\Remarks;
use Probe\Worker\Events\Reporter;
use Probe\Worker\Events\Tracer;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Process\Pause;
use Probe\Worker\Protocol\TestsJob;

/**
 * Runs a batch. It announces the tests that the files hold now, so that the runner checks results
 * against the truth and not against an earlier discovery.
 */
final class Execution
{
    private bool $started = false;

    /** @var array<int, true> */
    private array $enteredUnits = [];

    private int $faultsBeforeUnit = 0;

    private readonly Lines $lines;

    public function __construct(
        Hooks $hooks,
        private readonly Loader $loader,
        private readonly Reporter $reporter,
        private readonly TestsJob $job,
        private readonly int $major,
        private readonly Pause $pause,
    ) {
        if ($major >= 10) {
            Facade::instance()->registerTracer(new Tracer($reporter));
            // A fork's result cache is thrown away. The option that turns it off can raise a warning, which fails the run.
            foreach (['PHPUnit\Runner\ResultCache\ResultCacheHandler', 'PHPUnit\Runner\TestRunHistory\TestRunHistoryHandler'] as $handler) {
                $hooks->around($handler, 'registerSubscribers', static fn (): null => null, required: false);
            }
        }
        $this->lines = new Lines($hooks, $job->setup->paths, $job->framework->lines);
        $hooks->around(TestSuite::class, 'run', $this->run(...));
    }

    /** @param list<mixed> $arguments */
    private function run(Closure $original, array $arguments, TestSuite $suite): mixed
    {
        if (! $this->started) {
            $this->started = true;

            return $this->runRoot($original, $arguments, $suite);
        }
        $file = $this->loader->fileOf($suite);
        if ($file === null) {
            return $original(...$arguments);
        }

        $unit = $this->loader->files[$file]->unit;
        if (! isset($this->enteredUnits[$unit])) {
            if ($this->enteredUnits !== [] && $this->isOver()) {
                return $arguments[0] ?? null;
            }
            $this->enteredUnits[$unit] = true;
            $this->faultsBeforeUnit = $this->reporter->faults();
        }

        $this->pause->waitIfAsked();
        $this->reporter->enter($file);
        $result = $original(...$arguments);
        $this->reporter->leave();
        chdir($this->job->setup->root);

        return $result;
    }

    /** A failure can leave any state behind, so the units after it get a new fork, unless they are expected to fail too. */
    private function isOver(): bool
    {
        if ($this->job->whileRed) {
            return $this->reporter->faults() === $this->faultsBeforeUnit;
        }

        return $this->reporter->sawFailure() && ! $this->job->framework->debug;
    }

    /** This makes no garbage, and with thousands of tests PHP's collector would go through them all again and again. */
    private function plan(TestSuite $root): void
    {
        $collects = gc_enabled();
        gc_disable();
        $this->reporter->plan(Plan::narrow($root, $this->loader, $this->loader->files, $this->lines->choose($root, $this->loader)));
        if ($collects) {
            gc_enable();
        }
    }

    /** @param list<mixed> $arguments */
    private function runRoot(Closure $original, array $arguments, TestSuite $root): mixed
    {
        $this->plan($root);
        if ($this->major < 10) {
            $arguments[0]->addListener(new LegacyListener($this->reporter, $this->job->setup->paths->absolute($this->job->framework->configuration)));
        }
        $result = $original(...$arguments);
        if ($this->major >= 10) {
            Remarks::send($this->reporter);
        }
        $this->reporter->channel->done();

        return $result;
    }
}
