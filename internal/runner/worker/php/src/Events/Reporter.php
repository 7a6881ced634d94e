<?php

declare(strict_types=1);

namespace Probe\Worker\Events;

use Probe\Worker\Mutation\Hits;
use Probe\Worker\Protocol\Channel;
use Probe\Worker\Suite\Identity;

/** Tells the runner what happens, as it happens, in terms that do not depend on PHPUnit's version. */
final class Reporter
{
    private const MAX_ISSUES = 20;

    /** @var array<string, int|null> for each id, the place in the plan of its first test that is still to start */
    private array $waiting = [];

    /** @var array<int, int> for a place, the next one whose test has the same id */
    private array $namesakes = [];

    /** @var array<string, int> */
    private array $running = [];

    private int $planned = 0;

    private int $issues = 0;

    private bool $failed = false;

    private int $faults = 0;

    private bool $loading = false;

    public function __construct(public readonly Channel $channel, public readonly bool $pest, public readonly FailureContext $failureContext) {}

    public function sawFailure(): bool
    {
        return $this->failed;
    }

    /** Counts the failures so far, and the problems outside any test. */
    public function faults(): int
    {
        return $this->faults;
    }

    /** Counts the tests of the plan. It is 0 until there is one. */
    public function planned(): int
    {
        return $this->planned;
    }

    public function isLoading(): bool
    {
        return $this->loading;
    }

    public function load(string $file): void
    {
        $this->issues = 0;
        $this->loading = true;
        $this->channel->loadingFile($file);
    }

    public function enter(string $file): void
    {
        $this->issues = 0;
        $this->loading = false;
        $this->channel->runningFile($file);
    }

    public function leave(): void
    {
        $this->issues = 0;
        $this->loading = false;
        $this->channel->leftFile();
    }

    /** @param list<array{file: string, key: string, test: object}> $tests */
    public function plan(array $tests): void
    {
        $this->planned = count($tests);
        $rows = $latest = [];
        foreach ($tests as $place => ['file' => $file, 'key' => $key, 'test' => $test]) {
            $id = Identity::id($test);
            if (isset($latest[$id])) {
                $this->namesakes[$latest[$id]] = $place;
            } else {
                $this->waiting[$id] = $place;
            }
            $latest[$id] = $place;
            $rows[] = ['file' => $file, 'id' => $key] + Identity::describe($test, $this->pest);
        }
        $this->channel->plan($rows, $this->failureContext->plan($tests));
    }

    public function start(string $id): void
    {
        Hits::startTest();
        $place = $this->takePlace($id) ?? $this->running[$id] ?? null;
        if ($place !== null) {
            $this->failureContext->running = $place;
            $this->channel->testStarted($place, FailureContext::printed(), $this->failureContext->pattern($place));
        }
    }

    /** @param 'failed'|'errored'|'skipped' $status */
    public function outcome(string $id, string $status, ?Detail $detail = null): void
    {
        if ($status !== 'skipped') {
            $this->failed = true;
            $this->faults++;
        }
        $place = $this->place($id);
        if ($place !== null) {
            $this->channel->outcome($place, $status, $detail);
        } elseif ($status !== 'skipped' && $detail !== null) {
            $this->problem($detail);
        }
    }

    /**
     * A failure after which the test framework itself tries the test again. It comes before the test's start.
     *
     * @param  'failed'|'errored'  $status
     */
    public function attempt(string $id, string $status, Detail $detail): void
    {
        $place = $this->waiting[$id] ?? null;
        if ($place !== null) {
            $this->channel->attempt($place, $status, $detail);
        }
    }

    public function finish(string $id, int $assertions): void
    {
        $place = $this->place($id);
        if ($place !== null) {
            $this->failureContext->running = null;
            $this->channel->testFinished($place, $assertions, FailureContext::printed());
        }
    }

    /** A fault outside any test, such as in a data provider or a before-class hook. */
    public function problem(Detail $detail): void
    {
        $this->faults++;
        $this->channel->problem($detail);
    }

    /**
     * Something that the configuration may count as a failure; the exit code says whether it did.
     *
     * @param  bool  $weak  whether the test framework usually ignores it, as with a suppressed warning
     */
    public function issue(?string $id, Detail $detail, bool $weak = false): void
    {
        // Weak issues stop earlier, so that they cannot crowd out the one that matters.
        if ($this->issues < ($weak ? self::MAX_ISSUES / 2 : self::MAX_ISSUES)) {
            $this->issues++;
            $this->channel->issue($this->running[$id ?? ''] ?? null, $detail, $weak);
        }
    }

    /**
     * Something that the test framework mentions beside its verdicts.
     *
     * @param  list<string>  $ids  the tests that gave rise to it
     */
    public function remark(string $kind, string $message, string $place, array $ids): void
    {
        $tests = array_filter(array_map(fn (string $id): ?int => $this->running[$id] ?? null, $ids), is_int(...));
        $this->channel->remark($kind, Detail::cut($message), $place, array_values(array_unique($tests)));
    }

    private function place(string $id): ?int
    {
        return $this->running[$id] ?? $this->takePlace($id);
    }

    /** Moves on to the next test with this id, if there is one. */
    private function takePlace(string $id): ?int
    {
        $place = $this->waiting[$id] ?? null;
        if ($place !== null) {
            $this->running[$id] = $place;
            $this->waiting[$id] = $this->namesakes[$place] ?? null;
        }

        return $place;
    }
}
