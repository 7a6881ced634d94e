<?php

declare(strict_types=1);

namespace Probe\Worker\Coverage;

use Probe\Worker\Hook\Hooks;
use Probe\Worker\Process\Channel;
use Probe\Worker\Suite\Loader;

/** Sets up a job that collects coverage, or that reports it. */
final class Measurement
{
    /**
     * @param  array<string, mixed>  $job
     * @param  array<string, mixed>  $slot
     */
    public static function install(Hooks $hooks, Loader $loader, Channel $channel, array $job, array $slot, int $major): void
    {
        $session = new Session($hooks, $channel, $major, $slot['scratch'], $slot['hooks'].'/coverage');
        $pieces = new Pieces((string) realpath($job['root']));
        isset($job['reports'])
            ? Reports::install($hooks, $session, $pieces, $channel, $job['reports'])
            : Collector::install($hooks, $session, $loader, $pieces, $channel);
    }
}
