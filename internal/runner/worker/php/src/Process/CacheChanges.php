<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

use Closure;
use LogicException;

/**
 * Tells which scripts the forks have added to the shared opcache, and which they have dropped, from one look at it to the next.
 *
 * Opcache lists only the latest copy of each script. One that a fork drops and compiles again, or compiles and drops again, is listed
 * as before. It shows only in the wasted memory, to which each dropped copy adds its size. Waste that neither the list nor OwnDrops explains
 * puts every script that is small enough under suspicion.
 */
final class CacheChanges
{
    /** @var array<string, true> the scripts that opcache has dropped. It still lists those, and any fork may compile one again */
    private array $dropped = [];

    /** @var list<string> the scripts that the last job may have both compiled and dropped, as when a test rewrites one */
    private array $fleeting = [];

    /** @var list<string> those that were cached before it, and that it may have dropped and compiled again */
    private array $recompiled = [];

    /** @var list<string> those that would be fleeting, but that had gone before it. They count only if it has included one */
    private array $longGone = [];

    /** @var array<string, true> the dropped scripts whose files were missing at an earlier look */
    private array $gone = [];

    /** Opcache's free memory, its wasted memory and its count of scripts, at the last look. */
    private int $free = -1;

    private int $wasted = 0;

    private int $count = -1;

    /** @return array<string, mixed> */
    public static function status(bool $withScripts): array
    {
        return opcache_get_status($withScripts) ?: throw new LogicException('opcache is off');
    }

    public static function wastedNow(): int
    {
        return ScriptCache::isOn() ? self::status(withScripts: false)['memory_usage']['wasted_memory'] : 0;
    }

    /** @param list<string> $scripts */
    public function drop(array $scripts): void
    {
        $this->accountFor(function () use ($scripts): void {
            foreach ($scripts as $script) {
                // Opcache resolves the path, and a link may point elsewhere by now.
                clearstatcache(true);
                opcache_invalidate($script, true);
                $this->dropped[$script] = true;
            }
        });
    }

    /** Does work that drops or replaces scripts, so that the next look does not take that for a fork's doing. */
    public function accountFor(Closure $work): void
    {
        $before = self::wastedNow();
        $work();
        $this->wasted += self::wastedNow() - $before;
    }

    /**
     * @param  array<string, true>  $known  the scripts that were cached at the last look
     * @return list<string> the scripts cached since, for the first time or again
     */
    public function look(array $known): array
    {
        ['memory_usage' => $memory, 'opcache_statistics' => ['num_cached_scripts' => $count]] = self::status(withScripts: false);
        [$this->fleeting, $this->recompiled, $this->longGone] = [[], [], []];
        [$waste, $this->wasted] = [$memory['wasted_memory'] - $this->wasted, $memory['wasted_memory']];
        $own = OwnDrops::take();
        // The full list takes long to get, and is needed only if a fork has added a script or dropped one.
        $new = match (true) {
            $count !== $this->count || $waste !== 0 => $this->newInList($known, $waste, $own),
            $memory['free_memory'] !== $this->free => $this->cachedAgain(),
            default => [],
        };
        [$this->free, $this->count] = [$memory['free_memory'], $count];
        $this->dropped = array_diff_key($this->dropped, array_flip($new));

        return $new;
    }

    /** @return array<string, true> as of the last look */
    public function dropped(): array
    {
        return $this->dropped;
    }

    /** @return list<string> as of the last look */
    public function fleeting(): array
    {
        return $this->fleeting;
    }

    /** @return list<string> as of the last look */
    public function recompiled(): array
    {
        return $this->recompiled;
    }

    /** @return list<string> as of the last look */
    public function longGone(): array
    {
        return $this->longGone;
    }

    /**
     * @param  array<string, true>  $known
     * @param  int  $waste  the size of all the copies that forks have dropped since the last look
     * @param  array<string, int>  $own  the part of it that Probe's own code caused, by script
     * @return list<string>
     */
    private function newInList(array $known, int $waste, array $own): array
    {
        $listed = self::status(withScripts: true)['scripts'];
        $isDropped = static fn (array $entry): bool => empty($entry['timestamp']) && ! opcache_is_script_cached($entry['full_path']);
        $dropped = array_map(static fn (): bool => true, array_filter($listed, $isDropped));
        $newlyDropped = array_diff_key($dropped, $this->dropped);
        $sizes = array_map(static fn (array $entry): int => $entry['memory_consumption'], array_intersect_key($listed, $newlyDropped));
        $unexplained = $waste - array_sum($own + $sizes);
        $suspects = $unexplained > 0 ? array_filter($listed, static fn (array $entry): bool => $entry['memory_consumption'] <= $unexplained) : [];
        // One that Probe dropped was compiled too, unless it was cached before, and was dropped once and for all.
        $suspects += array_filter(array_intersect_key($listed, $own), static fn (array $entry): bool => $own[$entry['full_path']] !== $entry['memory_consumption']
            || ! isset($known[$entry['full_path']], $dropped[$entry['full_path']]));

        $this->gone = array_intersect_key($this->gone, $dropped);
        $this->fleeting = $this->withoutLongGone(array_keys(array_diff_key($newlyDropped, $known) + array_intersect_key($dropped, $suspects)));
        $this->recompiled = array_keys(array_diff_key(array_intersect_key($known, $suspects), $dropped));
        $this->dropped = $dropped;

        return array_map(strval(...), array_keys(array_diff_key($listed, $dropped, $known)));
    }

    /** @return list<string> */
    private function cachedAgain(): array
    {
        $cached = array_values(array_filter(array_keys($this->dropped), opcache_is_script_cached(...)));
        // One that was compiled and has changed since does not count as cached, yet would be served if its mtime came back.
        foreach (array_diff(array_keys($this->dropped), $cached) as $script) {
            opcache_invalidate($script, true);
            $wasted = self::wastedNow();
            if ($wasted !== $this->wasted) {
                $this->fleeting[] = $script;
                $this->wasted = $wasted;
            }
        }

        return $cached;
    }

    /**
     * A script that has gone stays in the list for good, and must not be held against each later fork.
     *
     * @param  list<string>  $scripts
     * @return list<string>
     */
    private function withoutLongGone(array $scripts): array
    {
        clearstatcache();
        $missing = array_fill_keys(array_diff($scripts, array_filter($scripts, is_file(...))), true);
        $this->longGone = array_keys(array_intersect_key($missing, $this->gone));
        $this->gone = $missing + array_diff_key($this->gone, array_flip($scripts));

        return array_values(array_diff($scripts, $this->longGone));
    }
}
