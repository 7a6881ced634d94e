<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

use Closure;
use CompileError;
use LogicException;
use Probe\Worker\Record\Taps;

/**
 * The opcache that the children share. Opcache only compares mtimes in whole seconds, so the
 * runner watches each cached script's full signature and names the ones to forget.
 */
final class ScriptCache
{
    /** @var array<string, true> the scripts that the runner is watching */
    private array $watched = [];

    /** @var array<string, bool> whether each of them has calls that a recording fork must tap, as far as that is known */
    private array $tapped = [];

    /** @var array<string, true> the scripts that opcache has dropped. It still lists those, and any fork may compile one again */
    private array $dropped = [];

    /** @var list<string> the scripts that the last job both added and dropped, as when a test rewrites one */
    private array $fleeting = [];

    /** Opcache's free memory, its wasted memory and its count of scripts, at the last look. */
    private int $free = -1;

    private int $wasted = -1;

    private int $count = -1;

    private int $startedAt;

    /** Files last written before this time may be cached. Null means that none is. */
    private ?int $settled = null;

    public function __construct()
    {
        $this->startedAt = $_SERVER['REQUEST_TIME'];
    }

    public static function isOn(): bool
    {
        return function_exists('opcache_get_status')
            && function_exists('opcache_invalidate')
            && is_array(opcache_get_status(false));
    }

    /** @param list<string> $scripts */
    public function forget(array $scripts): void
    {
        if ($scripts === []) {
            return;
        }
        $this->accountFor(function () use ($scripts): void {
            foreach ($scripts as $script) {
                // Opcache resolves the path, and a link may point elsewhere by now.
                clearstatcache(true);
                opcache_invalidate($script, true);
                unset($this->watched[$script], $this->tapped[$script]);
                $this->dropped[$script] = true;
            }
        });
    }

    /** Does work that drops or replaces scripts, and that keeps track of them itself. */
    public function accountFor(Closure $work): void
    {
        $wasted = static fn (): int => self::isOn() ? self::status(withScripts: false)['memory_usage']['wasted_memory'] : 0;
        $before = $wasted();
        $work();
        $this->wasted += $wasted() - $before;
    }

    /**
     * Caches only files last written before $time, so that a test that rewrites a script always
     * changes its mtime. Opcache counts this setting back from the parent's start, and 0 is "off".
     */
    public function admitFilesOlderThan(int $time): void
    {
        if (self::isOn()) {
            $this->settled = $time;
            ini_set('opcache.file_update_protection', (string) ($this->startedAt - $time + 1 ?: 1));
        }
    }

    /**
     * Lets in a script of Probe's own making that this job has written, by giving it an old mtime. One that is being
     * watched is left alone, since nothing would tell that it had been compiled again.
     */
    public function backdate(string $script, int $time): void
    {
        if ($this->settled !== null && ! isset($this->watched[$script]) && self::compilesQuietly($script) && touch($script, $time)) {
            clearstatcache();
            opcache_invalidate($script, true);
        }
    }

    /**
     * The include that caches a script misses the compiler's warnings, and running the job again is no cure if it writes the script anew.
     * Compiling declares a script's functions, so this tries only one that has been included already.
     */
    private static function compilesQuietly(string $script): bool
    {
        if (! in_array(realpath($script), get_included_files(), true)) {
            return false;
        }
        $isQuiet = true;
        set_error_handler(static function () use (&$isQuiet): bool {
            $isQuiet = false;

            return true;
        });
        try {
            return @opcache_compile_file($script) && $isQuiet;
        } catch (CompileError) {
            return false;
        } finally {
            restore_error_handler();
        }
    }

    /** Has this process compile every script for itself. */
    public function bypass(): void
    {
        $this->settled = null;
        ini_set('opcache.enable', '0');
    }

    /**
     * Opcache takes a script for the one that it has cached if the mtime is the same, as after `rename()` or `touch()`.
     *
     * @param  array<string>  $scripts
     * @return list<string> those that have gone, or have been replaced without a new mtime, since this process was admitted
     */
    public function replaced(array $scripts): array
    {
        clearstatcache();

        return array_values(array_filter($this->settled === null ? [] : $scripts, fn (string $script): bool => ! is_file($script)
            || (filectime($script) >= $this->settled && filemtime($script) < $this->settled)));
    }

    /** @return list<string> the scripts cached since the last call, for the first time or again */
    public function takeNewScripts(): array
    {
        if (! self::isOn()) {
            return [];
        }
        ['memory_usage' => $memory, 'opcache_statistics' => ['num_cached_scripts' => $count]] = self::status(withScripts: false);
        $this->fleeting = [];
        // The full list takes long to get, and is needed only if a fork has added a script or dropped one.
        $new = match (true) {
            $count !== $this->count || $memory['wasted_memory'] !== $this->wasted => $this->newInList(),
            $memory['free_memory'] !== $this->free => $this->cachedAgain(),
            default => [],
        };
        [$this->free, $this->wasted, $this->count] = [$memory['free_memory'], $memory['wasted_memory'], $count];
        $this->watched += array_fill_keys($new, true);
        $this->dropped = array_diff_key($this->dropped, $this->watched);

        return $new;
    }

    /** @return list<string> */
    private function newInList(): array
    {
        $listed = self::status(withScripts: true)['scripts'];
        $isDropped = static fn (array $entry): bool => empty($entry['timestamp']) && ! opcache_is_script_cached($entry['full_path']);
        $dropped = array_map(static fn (): bool => true, array_filter($listed, $isDropped));
        $this->fleeting = array_keys(array_diff_key($dropped, $this->dropped, $this->watched));
        $this->dropped = $dropped;
        $this->watched = array_diff_key($this->watched, $this->dropped);

        return $this->unwatched(array_map(strval(...), array_keys(array_diff_key($listed, $this->dropped))));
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

    /**
     * @param  list<string>  $scripts
     * @return list<string>
     */
    public function unwatched(array $scripts): array
    {
        return array_keys(array_diff_key(array_flip($scripts), $this->watched));
    }

    /** Looks at each newly cached script. The parent does it, so that later forks have the answer too. */
    public function findTapped(Taps $taps): void
    {
        foreach (array_keys(array_diff_key($this->watched, $this->tapped)) as $script) {
            $this->tapped[$script] = $taps->in($script, (string) @file_get_contents($script)) !== null;
        }
    }

    /** @return list<string> the cached scripts that a fork must compile again if it taps calls, as of the last findTapped() */
    public function needingTaps(): array
    {
        return array_keys(array_filter($this->tapped));
    }

    /**
     * The worst of the compiler's warnings that the job before the last takeNewScripts() has missed.
     *
     * @param  list<string>  $scripts  those of the new scripts that it compiled
     * @return ''|'deprecation'|'warning'
     */
    public function missedCompileWarning(array $scripts): string
    {
        return CompileWarnings::worstOf(cached: $scripts, uncached: $this->fleeting);
    }

    /** A full opcache, or one that a test has reset, waits for a restart that never comes in a process that never ends. */
    public function isFull(): bool
    {
        $status = self::isOn() ? self::status(withScripts: false) : [];

        return ! empty($status['cache_full']) || ! empty($status['restart_pending']);
    }

    /** @return array<string, mixed> */
    private static function status(bool $withScripts): array
    {
        return opcache_get_status($withScripts) ?: throw new LogicException('opcache is off');
    }
}
