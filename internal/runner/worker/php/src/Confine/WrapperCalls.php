<?php

declare(strict_types=1);

namespace Probe\Worker\Confine;

/** Stands in for the functions with which a project installs a file:// wrapper, so that a GuardedStream is in front of it from the start. */
final class WrapperCalls
{
    private const CALLS = '/(?<![\w$>:\\\\])(?<!function )\\\\?(stream_wrapper_register|stream_get_meta_data)(?=\s*\()/';

    /** The script with those calls led here. */
    public static function redirect(string $source): string
    {
        return (string) preg_replace_callback(self::CALLS, static fn (array $call): string => '\\'.self::class.($call[1] === 'stream_wrapper_register' ? '::register' : '::metaData'), $source);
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

    /**
     * A wrapper looks at a stream to see whether it is installed already, and must find itself there.
     *
     * @param  resource  $stream
     * @return array<string, mixed>
     */
    public static function metaData(mixed $stream): array
    {
        $data = stream_get_meta_data($stream);
        if (($data['wrapper_data'] ?? null) instanceof GuardedStream) {
            $data['wrapper_data'] = $data['wrapper_data']->inner;
        }

        return $data;
    }
}
