<?php

declare(strict_types=1);

namespace Probe\Worker\Confine;

use Closure;
use Probe\Worker\Record\FileStream;
use RuntimeException;

/** Puts a Guard in front of a file:// wrapper of the project's own, such as one that strips `final`, which goes on doing the work. */
final class GuardedStream
{
    /** @var resource|null set by PHP */
    public mixed $context = null;

    /** @var class-string */
    private static string $wrapper;

    private static Guard $guard;

    private ?object $inner = null;

    /** @return class-string|null the project's wrapper, if one is in place */
    public static function projectWrapper(): ?string
    {
        $wrapper = stream_get_meta_data(fopen(__FILE__, 'r') ?: throw new RuntimeException('cannot open '.__FILE__))['wrapper_data'] ?? null;

        return is_object($wrapper) && ! $wrapper instanceof FileStream ? $wrapper::class : null;
    }

    /** @param class-string $wrapper */
    public static function install(string $wrapper, Guard $guard): void
    {
        [self::$wrapper, self::$guard] = [$wrapper, $guard];
        self::register(self::class);
    }

    public function stream_open(string $url, string $mode, int $options, ?string &$openedPath): bool
    {
        self::ask(static fn (): string => self::$guard->open(self::path($url), $mode));

        return (bool) $this->pass('stream_open', [$url, $mode, $options, &$openedPath]);
    }

    /** @param list<mixed> $arguments */
    public function __call(string $method, array $arguments): mixed
    {
        if ($method === 'unlink' || $method === 'rename') {
            self::ask(static fn (): ?bool => self::$guard->change($method, array_map(self::path(...), $arguments)));
        } elseif ($method === 'stream_metadata') {
            self::ask(static fn (): string => self::$guard->open(self::path($arguments[0]), $arguments[1] === STREAM_META_TOUCH ? 'a' : 'c'));
        }

        return $this->pass($method, $arguments);
    }

    /**
     * Such a wrapper registers itself again after each operation, so this one must too.
     *
     * @param  list<mixed>  $arguments
     */
    private function pass(string $method, array $arguments): mixed
    {
        if ($this->inner === null) {
            $this->inner = new self::$wrapper;
            if (property_exists($this->inner, 'context')) {
                $this->inner->context = $this->context;
            }
        }
        self::register(self::$wrapper);
        try {
            return is_callable([$this->inner, $method]) ? $this->inner->$method(...$arguments) : false;
        } finally {
            self::register(self::class);
        }
    }

    private static function ask(Closure $question): void
    {
        stream_wrapper_restore('file');
        try {
            $question();
        } finally {
            self::register(self::class);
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
