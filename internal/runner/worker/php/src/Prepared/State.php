<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared;

use Closure;
use Probe\Worker\Boot\Fingerprint;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Mutation\Substitute;
use Probe\Worker\Protocol\BootJob;
use Probe\Worker\Protocol\Channel;
use Probe\Worker\Protocol\FrameworkJob;
use Probe\Worker\Protocol\Setup;
use Probe\Worker\Protocol\Slot;
use Probe\Worker\Protocol\SnippetJob;
use Probe\Worker\Protocol\TestsJob;
use Probe\Worker\Record\Markers;
use Probe\Worker\Record\Recorder;
use Probe\Worker\Servers\Databases;

/**
 * Prepared state: work that Laravel repeats for every test, done once. A piece must not change a
 * verdict, so it is reused only while its inputs hold, and gives way to code that it cannot vouch for.
 */
final class State
{
    public readonly Setup $setup;

    public readonly Inputs $inputs;

    public readonly Fingerprint $fingerprint;

    public readonly Conducts $conducts;

    public readonly Database $database;

    /** If set, they show which of the project's methods have run. */
    public ?Markers $markers = null;

    /** @var (Closure(): int)|null counts the fork's tests, if few other forks will gain from what it learns */
    public ?Closure $countTests = null;

    /** @var array<string, array{used?: int, built?: int, refused?: string, skipped?: string, given_way_ms?: float}> */
    private array $pieces = [];

    /** @var array<string, int> nanoseconds */
    private array $spent = ['boot' => 0, 'migration' => 0];

    private bool $timing = false;

    public function __construct(
        Hooks $hooks,
        public readonly Channel $channel,
        FrameworkJob|SnippetJob $job,
        public readonly Slot $slot,
        public readonly ?Recorder $recorder,
        public readonly Databases $databases,
        public readonly ?Substitute $substitute = null,
    ) {
        $this->setup = $job->setup;
        $this->inputs = new Inputs;
        $this->fingerprint = new Fingerprint($job->setup, $slot);
        $this->conducts = new Conducts("$slot->hooks/conducts", $job instanceof FrameworkJob ? $job->codeHash : '');

        // A boot job boots once, and watches each file by itself.
        $on = $job instanceof BootJob ? array_diff($job->setup->prepared, ['config', 'routes']) : $job->setup->prepared;
        if (in_array('config', $on, true)) {
            new Config($hooks, $this);
        }
        if (in_array('routes', $on, true)) {
            new RouteFiles($hooks, $this);
        }
        if (in_array('events', $on, true)) {
            new Events($hooks, $this);
        }
        if (in_array('boot', $on, true)) {
            Boot::install($hooks, $job->setup, $slot);
        }
        $this->database = new Database($hooks, $this, in_array('database', $on, true), $job instanceof TestsJob);
        if ($job->setup->profile) {
            $hooks->around('Illuminate\Foundation\Console\Kernel', 'bootstrap', fn (Closure $original): mixed => $this->time('boot', $original), required: false);
        }
    }

    /** @param 'used'|'built' $what */
    public function count(string $piece, string $what): void
    {
        $this->pieces[$piece][$what] = ($this->pieces[$piece][$what] ?? 0) + 1;
    }

    /** Keeps each distinct reason, one to a line. */
    public function refuse(string $piece, string $reason): void
    {
        $reasons = array_filter(explode("\n", $this->pieces[$piece]['refused'] ?? ''));
        $this->pieces[$piece]['refused'] = implode("\n", array_unique([...$reasons, strtr($reason, "\n", ' ')]));
    }

    /** Says why a piece was not tried, where that is no fault of the app's. */
    public function skip(string $piece, string $reason): void
    {
        $this->pieces[$piece]['skipped'] = $reason;
    }

    /** Runs real work that a piece could not stand in for, and counts its time as the piece's cost. */
    public function timeGivenWay(string $piece, Closure $work): mixed
    {
        $start = hrtime(true);
        $result = $work();
        $this->pieces[$piece]['given_way_ms'] = ($this->pieces[$piece]['given_way_ms'] ?? 0.0) + (hrtime(true) - $start) / 1e6;

        return $result;
    }

    /** @param 'boot'|'migration' $phase */
    public function time(string $phase, Closure $work): mixed
    {
        if ($this->timing) {
            return $work();
        }
        $this->timing = true;
        $start = hrtime(true);
        try {
            return $work();
        } finally {
            $this->timing = false;
            $this->spent[$phase] += hrtime(true) - $start;
        }
    }

    public function report(): void
    {
        // A mutant may do less than the code that it stands in for.
        if ($this->substitute === null) {
            $this->conducts->store();
        }
        $this->channel->prepared($this->pieces, $this->spent['boot'], $this->spent['migration']);
    }
}
