<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

use Closure;
use LogicException;

/** Tells which scripts the forks have added to the shared opcache, and which they have dropped, from one look at it to the next. */
final class CacheChanges
{
    /** @var array<string, true> the scripts that opcache has dropped. It still lists those, and any fork may compile one again */
    private array $dropped = [];

    /** @var list<string> the scripts that the last job both added and dropped, as when a test rewrites one */
    private array $fleeting = [];

    /** Opcache's free memory, its wasted memory and its count of scripts, at the last look. */
    private int $free = -1;

    private int $wasted = -1;

    private int $count = -1;

    /** @return array<string, mixed> */
    public static function status(bool $withScripts): array
    {
        return opcache_get_status($withScripts) ?: throw new LogicException('opcache is off');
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
        $this->fleeting = [];
        // The full list takes long to get, and is needed only if a fork has added a script or dropped one.
        $new = match (true) {
            $count !== $this->count || $memory['wasted_memory'] !== $this->wasted => $this->newInList($known),
            $memory['free_memory'] !== $this->free => $this->cachedAgain(),
            default => [],
        };
        [$this->free, $this->wasted, $this->count] = [$memory['free_memory'], $memory['wasted_memory'], $count];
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

    /**
     * @param  array<string, true>  $known
     * @return list<string>
     */
    private function newInList(array $known): array
    {
        $listed = self::status(withScripts: true)['scripts'];
        $isDropped = static fn (array $entry): bool => empty($entry['timestamp']) && ! opcache_is_script_cached($entry['full_path']);
        $dropped = array_map(static fn (): bool => true, array_filter($listed, $isDropped));
        $this->fleeting = array_keys(array_diff_key($dropped, $this->dropped, $known));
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
        }

        return $cached;
    }

    private static function wastedNow(): int
    {
        return ScriptCache::isOn() ? self::status(withScripts: false)['memory_usage']['wasted_memory'] : 0;
    }
}
