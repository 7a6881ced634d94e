<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

use Closure;

/**
 * Follows what PHP's stat cache holds while FileStream stands in for file://. On its own wrapper, PHP answers an access check, such as
 * file_exists(), from the kernel, and caches nothing. On any other, the check both reads and fills the cache, and the wrapper is not told.
 * So before the cache is emptied, this looks at the cached path again. If that has changed, the process may have had a stale answer.
 *
 * Its methods must be called on PHP's own wrapper, unless they say otherwise.
 *
 * @phpstan-type Stat array<int|string, int>
 */
final class CachedStat
{
    /** Whether this PHP empties its stat cache as it reads or writes any file. */
    public const IS_EMPTIED_BY_IO = PHP_VERSION_ID >= (PHP_VERSION_ID < 80400 ? 80319 : 80405);

    private const LINK = 0120000;

    /** Hears of each path that a loop may wait for. */
    public ?FoundPaths $found = null;

    /** The absolute path whose stat PHP may have cached, or '' if there is none. */
    private string $path = '';

    /** @var Stat */
    private array $stat = [];

    /** Whether an access check put it there, so that a plain run would not have it. It may be read on either wrapper. */
    public bool $isFromAccessCheck = false;

    /** Whether a test could get an older size or time from it than in a plain run. The stat of is_file() and the like is as stale there. */
    private bool $mayBeMeasured = false;

    /** @var array{string, Stat} the path and the stat that a plain run may still have cached */
    private array $plain = ['', []];

    /** @param Closure(): void $doubt */
    public function __construct(private readonly Closure $doubt) {}

    /** Empties PHP's cache, and raises a doubt if it was stale. */
    public function checkAndClear(): void
    {
        $path = $this->path;
        $this->clear();
        if ($path === '') {
            return;
        }
        $now = is_file($path) || file_exists($path) ? stat($path) : false;
        if (self::differs($this->stat, $now, inContent: $this->mayBeMeasured)) {
            ($this->doubt)();
        }
    }

    /** Empties PHP's cache of what Probe's own work has left there. It may be called on either wrapper. */
    public function clear(): void
    {
        clearstatcache();
        [$this->path, $this->isFromAccessCheck] = ['', false];
    }

    /**
     * PHP is about to cache this answer of the wrapper's.
     *
     * @param  Stat  $stat
     */
    public function note(string $path, array $stat, StatCall $call): void
    {
        // A link's own stat is cached apart, where no access check looks.
        if (self::isOfType($stat, self::LINK)) {
            return;
        }
        $this->path = str_starts_with($path, '/') ? $path : getcwd()."/$path";
        $this->stat = $stat;
        $this->isFromAccessCheck = $call->isAccessCheck;
        $this->mayBeMeasured = $call->isAccessCheck && ! $call->isOfLogRotation();
        if (! $call->isOfAutoloader()) {
            $this->found?->add($this->path, $stat['mode']);
        }
    }

    /**
     * The answer to a call that is no access check. A plain run keeps its last such stat, so a test can still measure a temporary file
     * that has just gone. The wrapper's own work empties that cache. It cannot tell whether the test did too, hence the doubt.
     *
     * @param  Stat|false  $stat
     * @return Stat|false
     */
    public function asPhpCachesIt(array|false $stat, string $path, string $caller): array|false
    {
        if ($stat !== false && self::isOfType($stat, self::LINK)) {
            return $stat;
        }
        [$keptPath, $kept] = $this->plain;
        if ($keptPath === $path && $kept !== $stat) {
            $measures = (bool) preg_match('/^(stat|filesize|file[amc]time|get(Size|[AMC]Time))$/', $caller);
            if (self::differs($kept, $stat, $measures)) {
                ($this->doubt)();
            }
            if ($stat === false && $measures && $caller !== 'stat') {
                return $kept;
            }
        }
        if ($stat !== false) {
            $this->plain = [$path, $stat];
        }

        return $stat;
    }

    /**
     * The process is changing a file, which may empty the cache in a plain run too. It may be called on either wrapper.
     *
     * @param  'write'|'mkdir'|'rmdir'|'unlink'|'rename'|'touch'|'chmod'  $operation
     */
    public function noteChange(string $operation): void
    {
        $empties = match ($operation) {
            'rmdir', 'unlink', 'rename' => true,
            'write', 'touch', 'chmod' => self::IS_EMPTIED_BY_IO,
            'mkdir' => false,
        };
        if ($empties) {
            $this->plain = ['', []];
        }
    }

    /**
     * @param  Stat  $was
     * @param  Stat|false  $is
     * @param  bool  $inContent  whether size and times count, a folder's too
     */
    private static function differs(array $was, array|false $is, bool $inContent): bool
    {
        if ($is === false || $is['mode'] !== $was['mode'] || $is['uid'] !== $was['uid'] || $is['gid'] !== $was['gid']) {
            return true;
        }

        return $inContent
            && ($is['ino'] !== $was['ino'] || $is['nlink'] !== $was['nlink'] || $is['size'] !== $was['size'] || $is['mtime'] !== $was['mtime'] || $is['ctime'] !== $was['ctime']);
    }

    /** @param Stat $stat */
    private static function isOfType(array $stat, int $type): bool
    {
        return ($stat['mode'] & 0170000) === $type;
    }
}
