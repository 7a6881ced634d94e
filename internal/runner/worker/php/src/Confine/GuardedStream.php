<?php

declare(strict_types=1);

namespace Probe\Worker\Confine;

use Closure;
use Probe\Worker\Record\FileStream;
use RuntimeException;

/** Puts a Guard in front of a file:// wrapper of the project's own, such as one that strips `final`, which goes on doing the work. It taps the scripts that load through it. */
final class GuardedStream
{
    private const FOR_INCLUDE = 128;

    /** @var resource|null set by PHP */
    public mixed $context = null;

    /** @var class-string */
    private static string $wrapper;

    /** It is null in a fork server. */
    public static ?Guard $guard = null;

    /** @var (Closure(string): ?string)|null gives the text to load in place of a script, if there is any */
    public static ?Closure $substitute = null;

    /** It is false once the project has removed its wrapper, whose streams may still be open. */
    private static bool $isInstalled = false;

    /** How many calls into the project's wrapper are under way. */
    private static int $passing = 0;

    /** What does the work for this stream. */
    public ?object $inner = null;

    /** @var list<string> the file's path, if it is open for writing */
    private array $written = [];

    /** @return class-string|null the project's wrapper, if one is in place */
    public static function projectWrapper(): ?string
    {
        $wrapper = stream_get_meta_data(fopen(__FILE__, 'r') ?: throw new RuntimeException('cannot open '.__FILE__))['wrapper_data'] ?? null;

        return is_object($wrapper) && ! $wrapper instanceof FileStream ? $wrapper::class : null;
    }

    /** @return class-string|null as projectWrapper(), but the one behind this wrapper where that is in place */
    public static function innerWrapper(): ?string
    {
        $wrapper = self::projectWrapper();

        return $wrapper === self::class ? self::$wrapper : $wrapper;
    }

    /** @param class-string $wrapper */
    public static function install(string $wrapper): void
    {
        [self::$wrapper, self::$isInstalled] = [$wrapper, true];
        FileStream::makeWay();
        self::register(self::class);
    }

    public static function uninstall(): void
    {
        self::$isInstalled = false;
    }

    public static function isPassing(): bool
    {
        return self::$passing > 0;
    }

    /**
     * Runs work that calls the project's wrapper. Such a wrapper registers itself again after each operation, so this one must too.
     *
     * @template T
     *
     * @param  Closure(class-string): T  $work  is given that wrapper
     * @return T
     */
    public static function passing(Closure $work): mixed
    {
        self::$passing++;
        self::register(self::$wrapper);
        try {
            return $work(self::$wrapper);
        } finally {
            self::$passing--;
            self::returnToFront();
        }
    }

    public function stream_open(string $url, string $mode, int $options, ?string &$openedPath): bool
    {
        self::ask(static fn (): ?string => self::$guard?->open(self::path($url), $mode));
        $this->written = $mode[0] !== 'r' || str_contains($mode, '+') ? [self::path($url)] : [];
        $isOpen = (bool) $this->passChange($this->written, 'stream_open', [$url, $mode, $options, &$openedPath]);
        if ($isOpen && $options & self::FOR_INCLUDE) {
            $this->tap($openedPath ?? self::path($url));
        }

        return $isOpen;
    }

    /** @param list<mixed> $arguments */
    public function __call(string $method, array $arguments): mixed
    {
        $changed = $this->written;
        if ($method === 'unlink' || $method === 'rename') {
            $changed = array_map(self::path(...), $arguments);
            self::ask(static fn (): ?bool => self::$guard?->change($method, $changed));
        } elseif ($method === 'stream_metadata') {
            self::ask(static fn (): ?string => self::$guard?->open(self::path($arguments[0]), $arguments[1] === STREAM_META_TOUCH ? 'a' : 'c'));
        }

        return $this->passChange($changed, $method, $arguments);
    }

    /**
     * @param  list<string>  $paths  those that the call may change
     * @param  list<mixed>  $arguments
     */
    private function passChange(array $paths, string $method, array $arguments): mixed
    {
        $call = fn (): mixed => $this->pass($method, $arguments);

        return FileStream::$rewrites === null ? $call() : FileStream::$rewrites->around($paths, $call, self::ask(...));
    }

    /** The taps go into the text that the project's wrapper gives, which may differ from the file's. */
    private function tap(string $path): void
    {
        $script = (string) self::ask(static fn (): mixed => stream_resolve_include_path($path));
        $instead = self::ask(static fn (): ?string => self::$substitute?->__invoke($script));
        if ($instead !== null) {
            $this->pass('stream_close', []);
            $this->inner = new TextStream($instead);

            return;
        }
        $rewrite = static fn (string $source): ?string => FileStream::$rewrite?->__invoke($script, $source);
        if (self::ask(static fn (): ?string => is_file($script) ? $rewrite((string) file_get_contents($script)) : null) === null) {
            return;
        }
        $source = '';
        do {
            $piece = (string) $this->pass('stream_read', [8192]);
            $source .= $piece;
        } while ($piece !== '');
        $this->pass('stream_close', []);
        $this->inner = new TextStream(self::ask(static fn (): ?string => $rewrite($source)) ?? $source);
    }

    /** @param list<mixed> $arguments */
    private function pass(string $method, array $arguments): mixed
    {
        if ($this->inner === null) {
            $this->inner = new self::$wrapper;
            if (property_exists($this->inner, 'context')) {
                $this->inner->context = $this->context;
            }
        }

        return self::passing(fn (): mixed => is_callable([$this->inner, $method]) ? $this->inner->$method(...$arguments) : false);
    }

    private static function ask(Closure $question): mixed
    {
        stream_wrapper_restore('file');
        try {
            return $question();
        } finally {
            self::returnToFront();
        }
    }

    private static function returnToFront(): void
    {
        if (self::$isInstalled) {
            self::register(self::class);
        } else {
            WrapperCalls::installFileStream();
        }
    }

    private static function register(string $class): void
    {
        stream_wrapper_unregister('file');
        stream_wrapper_register('file', $class);
    }

    private static function path(string $url): string
    {
        return str_starts_with($url, 'file://') ? substr($url, strlen('file://')) : $url;
    }
}
