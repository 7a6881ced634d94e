<?php

declare(strict_types=1);

namespace Probe\Worker\Coverage;

use Probe\Worker\Hook\Hooks;
use Probe\Worker\Protocol\Channel;
use Probe\Worker\Protocol\FrameworkJob;
use Probe\Worker\Protocol\Slot;
use Probe\Worker\Protocol\TestsJob;
use Probe\Worker\Suite\Loader;

/** Sets up a job that collects coverage, or that reports it. */
final class Measurement
{
    public static function install(Hooks $hooks, Loader $loader, Channel $channel, FrameworkJob $job, Slot $slot, int $major): void
    {
        $session = new Session($hooks, $channel, $major, $slot->scratch, $slot->hooks.'/coverage');
        $pieces = new Pieces((string) realpath($job->setup->root));
        if ($job instanceof TestsJob && $job->reports !== null) {
            Reports::install($hooks, $session, $pieces, $channel, $job->reports);
        } else {
            Collector::install($hooks, $session, $loader, $pieces, $channel);
        }
    }
}
