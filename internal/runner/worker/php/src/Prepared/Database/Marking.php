<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Probe\Worker\Process\FileCache;
use Probe\Worker\Process\ScriptCache;
use Probe\Worker\Protocol\FrameworkJob;
use Probe\Worker\Protocol\Slot;
use Probe\Worker\Protocol\TestsJob;
use Probe\Worker\Standby\Preloaded;

/**
 * Picks the forks that take markers though they record nothing. Markers show which of the project's methods a migration
 * did not enter, so an image that is made under them serves more calls. Only the standby and a batch may take them, since their
 * failures are confirmed in another fork.
 */
final class Marking
{
    public static function pays(FrameworkJob $job, Slot $slot): bool
    {
        if (! $job instanceof TestsJob || ! in_array('database', $job->setup->prepared, true)) {
            return false;
        }
        if (Preloaded::isStandby()) {
            return Store::expectsMigration($slot) === true;
        }
        // Opcache is off where a library rewrites the source as it loads, and that library would not see a class with markers.
        $mayMark = $job->isBatch() && $job->replacement === null && ! $job->framework->coverage && ! $job->framework->debug && ScriptCache::isOn();

        return $mayMark && self::isChosenBatch($job, $slot);
    }

    /** One batch is chosen on each slot in a call. It stays chosen, so that a replay of it is the same run. */
    private static function isChosenBatch(TestsJob $job, Slot $slot): bool
    {
        $first = new FirstInCall("$slot->folder/marked-batch", $job->setup->call ?? '', serialize($job->files));
        $isChosen = $first->isMine();
        if ($isChosen !== null) {
            return $isChosen;
        }
        // A call that starts from the cache has no earlier image to judge by, and hands its own to the next job.
        $expectsMigration = Store::expectsMigration($slot) ?? (FileCache::isOn() && is_dir("{$job->setup->root}/database/migrations"));

        return $expectsMigration && $first->claim();
    }
}
