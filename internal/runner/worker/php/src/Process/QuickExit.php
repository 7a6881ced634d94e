<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

/**
 * Ends a fork without PHP's own clean-up, which frees each class and extension, and so has the kernel copy the pages that
 * the fork shared with its parent. All of the project's code still runs: its shutdown functions, destructors and streams.
 */
final class QuickExit
{
    /** Call it from a shutdown function. It does nothing where PHP cannot end in this way. */
    public static function withCode(int $code): void
    {
        if (! function_exists('pcntl_exec')) {
            return;
        }
        // This puts it after the project's own shutdown functions.
        register_shutdown_function(static function () use ($code): void {
            // PHP flushes output buffers after the last destructor, the innermost first.
            if (ob_get_level() === 0) {
                ob_start(static fn (string $output, int $phase): string => self::flush($output, $phase, $code));
            }
        });
    }

    private static function flush(string $output, int $phase, int $code): string
    {
        // With any frame beyond this one and its closure's, it is the project's code that ends the buffer.
        $isLast = $phase & PHP_OUTPUT_HANDLER_FINAL && count(debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS, 3)) === 2;
        if (! $isLast || $output !== '') {
            return $output;
        }
        // This deletes the files of tmpfile(), and flushes what a stream has kept back.
        foreach (array_reverse(get_resources('stream')) as $stream) {
            if (is_resource($stream)) {
                @fclose($stream);
            }
        }
        // PHP has no other way to leave at once with an exit code.
        @pcntl_exec('/bin/sh', ['-c', "exit $code"], []);

        return '';
    }
}
