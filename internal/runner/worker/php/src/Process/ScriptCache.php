<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

use Closure;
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

    private CacheChanges $changes;

    private int $startedAt;

    /** Files last written before this time may be cached. Null means that none is. */
    private ?int $settled = null;

    public function __construct()
    {
        $this->startedAt = $_SERVER['REQUEST_TIME'];
        $this->changes = new CacheChanges;
    }

    /**
     * The standby is sent a copy. It runs one job and looks after no fork, so it has no use for their changes.
     *
     * @return list<mixed>
     */
    public function __serialize(): array
    {
        return [$this->watched, $this->tapped, $this->startedAt, $this->settled];
    }

    /** @param list<mixed> $fields */
    public function __unserialize(array $fields): void
    {
        [$this->watched, $this->tapped, $this->startedAt, $this->settled] = $fields;
        $this->changes = new CacheChanges;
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
        $this->changes->drop($scripts);
        foreach ($scripts as $script) {
            unset($this->watched[$script], $this->tapped[$script]);
        }
    }

    /** Does work that drops or replaces scripts, and that keeps track of them itself. */
    public function accountFor(Closure $work): void
    {
        $this->changes->accountFor($work);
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
        if ($this->settled !== null && ! isset($this->watched[$script]) && CompileWarnings::compilesQuietly($script) && touch($script, $time)) {
            clearstatcache();
            opcache_invalidate($script, true);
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
        $new = $this->changes->look($this->watched);
        $this->watched = array_diff_key($this->watched, $this->changes->dropped()) + array_fill_keys($new, true);

        return $new;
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
     * @return ''|'deprecation'|'unknown'|'warning'
     */
    public function missedCompileWarning(array $scripts): string
    {
        return CompileWarnings::worstOf(cached: [...$scripts, ...$this->changes->recompiled()], uncached: $this->changes->fleeting());
    }

    /**
     * The last job may have missed a warning of these scripts too, if it has written one anew, included it and deleted it again.
     *
     * @return list<string>
     */
    public function goneSuspects(): array
    {
        return PHP_VERSION_ID >= 80500 ? [] : $this->changes->longGone();
    }

    /** A full opcache, or one that a test has reset, waits for a restart that never comes in a process that never ends. */
    public function isFull(): bool
    {
        $status = self::isOn() ? CacheChanges::status(withScripts: false) : [];

        return ! empty($status['cache_full']) || ! empty($status['restart_pending']);
    }
}
