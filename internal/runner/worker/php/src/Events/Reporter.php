<?php

declare(strict_types=1);

namespace Probe\Worker\Events;

use Probe\Worker\Mutation\Hits;
use Probe\Worker\Process\Channel;
use Probe\Worker\Suite\Identity;

/** Tells the runner what happens, as it happens, in terms that do not depend on PHPUnit's version. */
final class Reporter
{
    private const MOST_ISSUES = 20;

    /** @var array<string, list<int>> the places in the plan of the tests with each id, those still to start */
    private array $places = [];

    /** @var array<string, int> */
    private array $running = [];

    private int $issues = 0;

    private bool $failed = false;

    private bool $loading = false;

    public function __construct(private readonly Channel $channel, public readonly bool $pest, public readonly Clues $clues) {}

    public function sawFailure(): bool
    {
        return $this->failed;
    }

    public function isLoading(): bool
    {
        return $this->loading;
    }

    /** @param 'bootstrap'|'bootstrapped'|'done' $point */
    public function mark(string $point): void
    {
        $this->channel->send($point);
    }

    /** @param 'load'|'enter' $phase */
    public function enter(string $phase, string $file): void
    {
        $this->issues = 0;
        $this->loading = $phase === 'load';
        $this->channel->send($phase, ['file' => $file]);
    }

    public function leave(): void
    {
        $this->issues = 0;
        $this->loading = false;
        $this->channel->send('leave');
    }

    /** @param list<array{file: string, key: string, test: object}> $tests */
    public function plan(array $tests): void
    {
        $rows = [];
        foreach ($tests as $place => ['file' => $file, 'key' => $key, 'test' => $test]) {
            $this->places[Identity::id($test)][] = $place;
            $rows[] = ['file' => $file, 'id' => $key] + Identity::describe($test, $this->pest);
        }
        $this->channel->send('plan', ['tests' => $rows] + $this->clues->plan($tests));
    }

    public function start(string $id): void
    {
        Hits::startTest();
        if (($this->places[$id] ?? []) !== []) {
            unset($this->running[$id]);
        }
        if (($place = $this->place($id)) !== null) {
            $this->channel->send('start', ['test' => $place] + $this->clues->start($place));
        }
    }

    /**
     * @param  'failed'|'errored'|'skipped'  $status
     * @param  array<string, mixed>|null  $detail
     */
    public function outcome(string $id, string $status, ?array $detail = null): void
    {
        $this->failed = $this->failed || $status !== 'skipped';
        if (($place = $this->place($id)) !== null) {
            $this->channel->send('outcome', ['test' => $place, 'status' => $status, 'detail' => $detail]);
        } elseif ($status !== 'skipped' && $detail !== null) {
            $this->problem($detail);
        }
    }

    /**
     * A failure after which the runner itself tries the test again. It comes before the test's start.
     *
     * @param  'failed'|'errored'  $status
     * @param  array<string, mixed>  $detail
     */
    public function attempt(string $id, string $status, array $detail): void
    {
        if (($place = $this->places[$id][0] ?? null) !== null) {
            $this->channel->send('attempt', ['test' => $place, 'status' => $status, 'detail' => $detail]);
        }
    }

    public function finish(string $id, int $assertions): void
    {
        if (($place = $this->place($id)) !== null) {
            $this->channel->send('finish', ['test' => $place, 'assertions' => $assertions] + $this->clues->finish());
        }
    }

    /**
     * A fault outside any test, such as in a data provider or a before-class hook.
     *
     * @param  array<string, mixed>  $detail
     */
    public function problem(array $detail): void
    {
        $this->channel->send('problem', ['detail' => $detail]);
    }

    /**
     * Something that the configuration may count as a failure; the exit code says whether it did.
     *
     * @param  array<string, mixed>  $detail
     * @param  bool  $weak  whether the runner usually ignores it, as with a suppressed warning
     */
    public function issue(?string $id, array $detail, bool $weak = false): void
    {
        // Weak issues stop earlier, so that they cannot crowd out the one that matters.
        if ($this->issues < ($weak ? self::MOST_ISSUES / 2 : self::MOST_ISSUES)) {
            $this->issues++;
            $this->channel->send('issue', ['test' => $this->running[$id ?? ''] ?? null, 'detail' => $detail, 'weak' => $weak]);
        }
    }

    private function place(string $id): ?int
    {
        if (! isset($this->running[$id]) && ($this->places[$id] ?? []) !== []) {
            $this->running[$id] = array_shift($this->places[$id]);
        }

        return $this->running[$id] ?? null;
    }
}
