<?php

declare(strict_types=1);

namespace Probe\Worker\Confine;

use Probe\Worker\Record\FileStream;
use Probe\Worker\Record\ObservedInputs;

/**
 * Stands in for the functions with which a project installs and removes a file:// wrapper, so that one of Probe's is
 * always in front: a GuardedStream while the project has a wrapper, and else FileStream, which passes for PHP's own.
 */
final class WrapperCalls
{
    private const METHODS = [
        'stream_wrapper_register' => 'register', 'stream_register_wrapper' => 'register', 'stream_wrapper_unregister' => 'unregister',
        'stream_wrapper_restore' => 'restore', 'stream_get_meta_data' => 'metaData',
    ];

    /** What FileStream was noting paths in when it made way. */
    private static ?ObservedInputs $observed = null;

    /** The script with those calls led here, or null if it changes no wrapper. */
    public static function redirect(string $source): ?string
    {
        if (! preg_match('/\bstream_(wrapper_(register|unregister|restore)|register_wrapper)\s*\(/', $source)) {
            return null;
        }
        $calls = '/(?<![\w$>:\\\\])(?<!function )\\\\?('.implode('|', array_keys(self::METHODS)).')(?=\s*\()/';

        return preg_replace_callback($calls, static fn (array $call): string => '\\'.self::class.'::'.self::METHODS[$call[1]], $source);
    }

    /** @param class-string $class */
    public static function register(string $protocol, string $class, int $flags = 0): bool
    {
        $isRegistered = stream_wrapper_register($protocol, $class, $flags);
        if ($isRegistered && $protocol === 'file' && $class !== GuardedStream::class) {
            GuardedStream::install($class);
        }

        return $isRegistered;
    }

    public static function unregister(string $protocol): bool
    {
        if ($protocol === 'file') {
            self::$observed = FileStream::makeWay() ?? self::$observed;
        }

        return stream_wrapper_unregister($protocol);
    }

    /** A wrapper restores PHP's own to do its work, and then gets it. At any other time the project is removing its wrapper. */
    public static function restore(string $protocol): bool
    {
        if ($protocol !== 'file' || GuardedStream::isPassing()) {
            return stream_wrapper_restore($protocol);
        }
        @stream_wrapper_restore($protocol);
        GuardedStream::uninstall();
        self::installFileStream();

        return true;
    }

    public static function installFileStream(): void
    {
        FileStream::install(FileStream::observed() ?? self::$observed ?? new ObservedInputs('/', ignored: '/^/'));
    }

    /**
     * A wrapper looks at a stream to see which is installed, and must find what it would in a plain run.
     *
     * @param  resource  $stream
     * @return array<string, mixed>
     */
    public static function metaData(mixed $stream): array
    {
        $data = stream_get_meta_data($stream);
        $wrapper = $data['wrapper_data'] ?? null;
        if ($wrapper instanceof GuardedStream) {
            $data['wrapper_data'] = $wrapper->inner;
        } elseif ($wrapper instanceof FileStream) {
            unset($data['wrapper_data']);
            $data = ['wrapper_type' => 'plainfile', 'stream_type' => 'STDIO'] + $data;
        }

        return $data;
    }
}
