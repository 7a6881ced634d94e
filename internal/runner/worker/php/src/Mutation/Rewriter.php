<?php

declare(strict_types=1);

namespace Probe\Worker\Mutation;

use LogicException;
use Probe\Worker\Confine\GuardedStream;

/** Passes a mutant through the project's own file:// wrapper, which may rewrite code as it loads, as those that strip `final` do. */
final class Rewriter
{
    private const FOR_INCLUDE = 128;

    /**
     * @param  string  $copy  where to put the text. Wrappers choose by path, so this should end with the real one
     */
    public static function apply(string $text, string $copy): string
    {
        return GuardedStream::passing(static fn (string $wrapper): string => self::readThrough($wrapper, $text, $copy));
    }

    /** @param class-string $wrapper */
    private static function readThrough(string $wrapper, string $text, string $copy): string
    {
        stream_wrapper_unregister('file');
        stream_wrapper_restore('file');
        if (! is_dir(dirname($copy))) {
            mkdir(dirname($copy), 0700, true);
        }
        file_put_contents($copy, $text);
        stream_wrapper_unregister('file');
        stream_wrapper_register('file', $wrapper);

        [$stream, $opened, $rewritten] = [new $wrapper, null, ''];
        if (! is_callable([$stream, 'stream_open']) || ! is_callable([$stream, 'stream_read'])) {
            throw new LogicException("$wrapper cannot read a file");
        }
        if (! $stream->stream_open($copy, 'rb', self::FOR_INCLUDE, $opened)) {
            return $text;
        }
        while (($piece = (string) $stream->stream_read(8192)) !== '') {
            $rewritten .= $piece;
        }

        return $rewritten;
    }
}
