<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

use Closure;
use Probe\Worker\Confine\Gate;
use Probe\Worker\Confine\Overlay;
use Probe\Worker\Confine\Rewrites;
use Probe\Worker\Process\OwnDrops;
use RuntimeException;

/**
 * Stands in for file:// to note what is touched in ObservedInputs, and does the work natively.
 * Where its behaviour may differ from PHP's own, it raises a doubt, and the verdict is confirmed without it.
 */
final class FileStream
{
    private const FOR_INCLUDE = 128;

    /** @var resource|null set by PHP */
    public mixed $context = null;

    private static ?ObservedInputs $observed = null;

    /** @var array<string, int> */
    private static array $watched = [];

    /** @var array<string, Closure(): string> */
    private static array $substitutes = [];

    /** @var (Closure(string, string): ?string)|null gives the text to compile in place of a script's, if that is to differ */
    public static ?Closure $rewrite = null;

    /** Confines what is done through this wrapper. */
    public static ?Gate $gate = null;

    /** Takes the gate's place while it is set, and lets no change reach a real file. */
    public static ?Overlay $overlay = null;

    /** Hears of each change while a mutant is tried, if its tests rewrite a file of the project. */
    public static ?Rewrites $rewrites = null;

    private static ?CachedStat $cachedStat = null;

    /** @var resource */
    private mixed $handle;

    /** @var list<string> the file's path, if it is open for writing */
    private array $written = [];

    private bool $ended = false;

    private bool $uncached = false;

    /** @var list<string> */
    private array $entries = [];

    public static function install(ObservedInputs $observed): void
    {
        self::$observed = $observed;
        self::cachedStat()->clear();
        // Loading it from within url_stat() would have an autoloader ask for a stat in its turn.
        class_exists(StatCall::class);
        stream_wrapper_unregister('file');
        stream_wrapper_register('file', self::class);
    }

    /** Where the paths are being noted, if the wrapper is installed. */
    public static function observed(): ?ObservedInputs
    {
        return self::$observed;
    }

    public static function uninstall(): void
    {
        stream_wrapper_restore('file');
        self::cachedStat()->checkAndClear();
        self::$observed = null;
    }

    public static function cachedStat(): CachedStat
    {
        return self::$cachedStat ??= new CachedStat(static function (): void {
            self::$observed?->doubt();
        });
    }

    /**
     * Keeps scripts out of opcache, which would serve them without a word, so that each include is seen.
     *
     * @param  list<string>  $scripts
     */
    public static function watchIncludes(array $scripts): void
    {
        self::$watched += array_flip($scripts);
        OwnDrops::drop($scripts);
    }

    /** @param Closure(): string $instead names the file to include in place of the script */
    public static function substitute(string $script, Closure $instead): void
    {
        self::watchIncludes([$script]);
        self::$substitutes = [$script => $instead];
    }

    /**
     * Runs work on PHP's own wrapper, so that nothing it touches is recorded.
     *
     * @template T
     *
     * @param  Closure(): T  $work
     * @return T
     */
    public static function unseen(Closure $work): mixed
    {
        $observed = self::$observed;
        if ($observed === null) {
            return $work();
        }
        self::uninstall();
        try {
            return $work();
        } finally {
            self::install($observed);
        }
    }

    /** Keeps unseen() from installing this wrapper again, since another is about to take its place. It returns what observed() did. */
    public static function makeWay(): ?ObservedInputs
    {
        [$observed, self::$observed] = [self::$observed, null];

        return $observed;
    }

    /** Takes the answer to an access check out of PHP's stat cache, at a point after which it may well be stale. */
    public static function forgetAccessCheck(): void
    {
        if (self::cachedStat()->isFromAccessCheck) {
            // Leaving this wrapper checks that cache, and empties it.
            self::unseen(static fn (): null => null);
        }
    }

    public function stream_open(string $url, string $mode, int $options, ?string &$openedPath): bool
    {
        return self::silently(function (ObservedInputs $observed) use ($url, $mode, $options, &$openedPath): bool {
            $path = self::path($url);
            if ($options & STREAM_USE_PATH && ! str_starts_with($path, '/')) {
                $path = stream_resolve_include_path($path) ?: $path;
            }
            if ($mode[0] === 'a' && ! str_contains($mode, '+')) {
                $observed->append($path);
            } elseif ($mode[0] !== 'w') {
                $observed->look($path, $options & self::FOR_INCLUDE ? ObservedInputs::LOADED : ObservedInputs::READ);
            }
            if ($mode[0] !== 'r' || str_contains($mode, '+')) {
                $observed->change($path);
                $observed->formerScripts->noteWrite($path);
                $this->written = [$path];
            }
            $path = (self::$overlay ?? self::$gate)?->open($path, $mode) ?? $path;
            $handle = self::rewriting($this->written, static fn (): mixed => fopen($path, $mode));
            if ($handle === false) {
                return false;
            }
            $this->handle = $handle;
            $openedPath = realpath($path) ?: null;
            $this->uncached = $options & self::FOR_INCLUDE && isset(self::$watched[$openedPath ?? '']);
            if ($this->uncached && isset(self::$substitutes[$openedPath])) {
                $this->handle = fopen(self::$substitutes[$openedPath](), 'r') ?: throw new RuntimeException("cannot open the replacement of $openedPath");
            } elseif ($options & self::FOR_INCLUDE && self::$rewrite !== null && is_file($path)) {
                $this->rewrite($openedPath ?? $path, self::$rewrite);
            }

            return ! ($options & self::FOR_INCLUDE) || is_file($path);
        });
    }

    /** @param positive-int $count */
    public function stream_read(int $count): string|false
    {
        $bytes = fread($this->handle, $count);
        $caller = debug_backtrace(0, 2)[1] ?? [];
        // PHP's own fread() goes on until it has all that was asked for. For a wrapper it reads once.
        $short = ($caller['function'] ?? '') === 'fread' && (int) array_slice($caller['args'] ?? [], -1)[0] > strlen((string) $bytes);
        if ($bytes === false ? ! $this->isQuietReadOfFolder() : $short && strlen($bytes) === $count) {
            self::$observed?->doubt();
        }
        $this->ended = (string) $bytes === '' || ($short && feof($this->handle));

        return $bytes;
    }

    public function stream_eof(): bool
    {
        return $this->ended;
    }

    public function stream_write(string $bytes): int|false
    {
        self::forgetAccessCheck();
        self::cachedStat()->noteChange('write');

        return self::rewriting($this->written, fn (): int|false => fwrite($this->handle, $bytes));
    }

    public function stream_seek(int $offset, int $whence): bool
    {
        $this->ended = false;

        return fseek($this->handle, $offset, $whence) === 0;
    }

    public function stream_tell(): int
    {
        return (int) ftell($this->handle);
    }

    public function stream_flush(): bool
    {
        return fflush($this->handle);
    }

    /** @param non-negative-int $size */
    public function stream_truncate(int $size): bool
    {
        self::forgetAccessCheck();

        return self::rewriting($this->written, fn (): bool => ftruncate($this->handle, $size));
    }

    /** @param int<0, 7> $operation */
    public function stream_lock(int $operation): bool
    {
        return $operation === 0 || flock($this->handle, $operation);
    }

    /** @return array<int|string, int>|false */
    public function stream_stat(): array|false
    {
        // Opcache does not keep a script that has no time.
        return $this->uncached ? ['mtime' => 0] + fstat($this->handle) : fstat($this->handle);
    }

    /** @return resource */
    public function stream_cast(int $as): mixed
    {
        return $this->handle;
    }

    public function stream_set_option(int $option, int $first, ?int $second): bool
    {
        return $option === STREAM_OPTION_BLOCKING && stream_set_blocking($this->handle, (bool) $first);
    }

    public function stream_close(): void
    {
        if (is_resource($this->handle)) {
            fclose($this->handle);
        }
    }

    /** @return array<int|string, int>|false */
    public function url_stat(string $url, int $flags): array|false
    {
        $call = new StatCall(debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS, 2)[1] ?? []);
        $cached = self::cachedStat();
        $path = self::path($url);
        // This is the hot path, so it does without unseen() and its closure.
        stream_wrapper_restore('file');
        try {
            $cached->checkAndClear();
            [$asked, $path] = [$path, (self::$overlay ?? self::$gate)?->open($path, 'r') ?? $path];
            $stat = $flags & STREAM_URL_STAT_LINK ? (is_link($path) || file_exists($path) ? lstat($path) : false) : (is_file($path) || file_exists($path) ? stat($path) : false);
            self::$observed?->look($asked, $call->tellsOnlyKindOf($path) ? ObservedInputs::FOUND : ObservedInputs::LOADED);

            if ($stat !== false && ! $call->isOfErrorLog()) {
                $cached->note($path, $stat, $call);
            }
            $stat = $call->isAccessCheck ? $stat : $cached->asPhpCachesIt($stat, $path, $call->function);

            return $stat === false ? false : $call->forAccessChecks($stat, $path, self::$observed);
        } finally {
            clearstatcache();
            stream_wrapper_unregister('file');
            stream_wrapper_register('file', self::class);
        }
    }

    public function dir_opendir(string $url, int $options): bool
    {
        return self::silently(function (ObservedInputs $observed) use ($url): bool {
            $path = self::path($url);
            $entries = (self::$overlay ?? self::$gate)?->entries($path) ?? scandir($path, SCANDIR_SORT_NONE);
            $observed->list($path, $this->entries = $entries ?: []);

            return $entries !== false;
        });
    }

    public function dir_readdir(): string|false
    {
        $entry = current($this->entries);
        next($this->entries);

        return $entry;
    }

    public function dir_rewinddir(): bool
    {
        reset($this->entries);

        return true;
    }

    public function dir_closedir(): bool
    {
        return true;
    }

    public function mkdir(string $url, int $mode, int $options): bool
    {
        $recursive = (bool) ($options & STREAM_MKDIR_RECURSIVE);

        return self::changing('mkdir', [$url], static fn (string $path): bool => mkdir($path, $mode, $recursive), needsFolder: ! $recursive);
    }

    public function rmdir(string $url, int $options): bool
    {
        return self::changing('rmdir', [$url], rmdir(...));
    }

    public function unlink(string $url): bool
    {
        $isHeard = (bool) (error_reporting() & E_WARNING);
        self::silently(static function (ObservedInputs $observed) use ($url, $isHeard): void {
            if ($isHeard) {
                $observed->look(self::path($url), ObservedInputs::FOUND);
            }
            $observed->formerScripts->noteRemoval(self::path($url));
        });

        return self::changing('unlink', [$url], unlink(...));
    }

    public function rename(string $from, string $to): bool
    {
        self::silently(static function (ObservedInputs $observed) use ($from, $to): void {
            $observed->move(self::path($from));
            $observed->formerScripts->noteRemoval(self::path($from));
            $observed->formerScripts->noteWrite(self::path($to));
        });

        return self::changing('rename', [$from, $to], rename(...));
    }

    public function stream_metadata(string $url, int $option, mixed $value): bool
    {
        self::silently(static fn (ObservedInputs $observed): null => $observed->look(self::path($url), ObservedInputs::READ));

        if ($option === STREAM_META_ACCESS && ($value & 0600) !== 0600 && StatCall::isRoot()) {
            self::$observed?->doubt();
        }

        return self::changing($option === STREAM_META_TOUCH ? 'touch' : 'chmod', [$url], static fn (string $path): bool => match ($option) {
            STREAM_META_TOUCH => touch($path, ...$value),
            STREAM_META_ACCESS => chmod($path, $value),
            STREAM_META_OWNER, STREAM_META_OWNER_NAME => chown($path, $value),
            STREAM_META_GROUP, STREAM_META_GROUP_NAME => chgrp($path, $value),
            default => false,
        });
    }

    /** Reading a folder gives nothing, with either wrapper. Only the text of the notice differs, which `@` hides. */
    private function isQuietReadOfFolder(): bool
    {
        return ! (error_reporting() & E_NOTICE) && ((fstat($this->handle)['mode'] ?? 0) & 0170000) === 0040000;
    }

    /** Rewritten text must not reach other forks through opcache. */
    private function rewrite(string $script, Closure $rewrite): void
    {
        $source = $rewrite($script, (string) stream_get_contents($this->handle));
        if ($source !== null) {
            $this->handle = fopen('php://memory', 'r+') ?: throw new RuntimeException('cannot open a stream in memory');
            $this->uncached = true;
            fwrite($this->handle, $source);
        }
        rewind($this->handle);
    }

    /**
     * PHP does not warn when a wrapper fails at these, so a failure that the caller would hear is a doubt.
     *
     * @param  'mkdir'|'rmdir'|'unlink'|'rename'|'touch'|'chmod'  $operation
     * @param  list<string>  $urls
     */
    private static function changing(string $operation, array $urls, Closure $change, bool $needsFolder = true): bool
    {
        return self::silently(static function (ObservedInputs $observed) use ($operation, $urls, $change, $needsFolder): bool {
            self::cachedStat()->noteChange($operation);
            $paths = array_map(self::path(...), $urls);
            foreach ($paths as $path) {
                $observed->change($path, $needsFolder);
            }
            $done = match ($operation) {
                'touch', 'chmod' => $change((self::$overlay ?? self::$gate)?->open($paths[0], $operation === 'touch' ? 'a' : 'c') ?? $paths[0]),
                default => (self::$overlay ?? self::$gate)?->change($operation, $paths) ?? self::rewriting($paths, static fn (): bool => $change(...$paths)),
            };
            if (! $done && error_reporting() & E_WARNING) {
                $observed->doubt();
            }

            return $done;
        });
    }

    /**
     * @template T
     *
     * @param  list<string>  $paths  those that the work may change
     * @param  Closure(): T  $work
     * @return T
     */
    private static function rewriting(array $paths, Closure $work): mixed
    {
        return self::$rewrites === null ? $work() : self::$rewrites->around($paths, $work, self::unseen(...));
    }

    /** Gives work the observed inputs, on PHP's own wrapper, and keeps its warnings from the project's handlers. */
    private static function silently(Closure $work): mixed
    {
        $observed = self::$observed;
        set_error_handler(static fn (): bool => true);
        try {
            return self::unseen(static fn (): mixed => $work($observed));
        } finally {
            restore_error_handler();
        }
    }

    private static function path(string $url): string
    {
        return str_starts_with($url, 'file://') ? substr($url, strlen('file://')) : $url;
    }
}
