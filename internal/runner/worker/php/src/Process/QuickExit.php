<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

use Probe\Worker\Record\FileStream;

/**
 * Ends a fork without PHP's own clean-up, which frees each class and extension, and so has the kernel copy the pages that
 * the fork shared with its parent. All of the project's code still runs: its shutdown functions, destructors, output handlers and streams.
 * If any of that exits or dies, PHP ends in its own way, with its own exit code.
 */
final class QuickExit
{
    /** Libraries put a shutdown function last by having another register it, and a destructor may make an object. This goes behind that many such steps. */
    private const STEPS = 32;

    /** @var list<self> objects that last until PHP calls the destructors */
    private static array $witnesses = [];

    private function __construct(private readonly int $code) {}

    /** PHP calls destructors in the order of the objects' ids, and one that is made meanwhile comes after all others. */
    public function __destruct()
    {
        if (count(self::$witnesses) <= self::STEPS) {
            self::$witnesses[] = new self($this->code);
        } elseif (self::endOutputBuffers()) {
            // PHP flushes output buffers after the last destructor.
            ob_start(fn (string $output): string => self::flush($output, $this->code));
        }
    }

    /** Call it from a shutdown function. It does nothing where PHP cannot end in this way. */
    public static function withCode(int $code): void
    {
        if (function_exists('pcntl_exec')) {
            // The project's last destructors may leave no way to load these.
            array_map(class_exists(...), [OutputBuffers::class, ExitNotice::class, CleanUp::class, FileStream::class]);
            self::defer($code, self::STEPS);
        }
    }

    private static function defer(int $code, int $steps): void
    {
        if ($steps > 0) {
            register_shutdown_function(self::defer(...), $code, $steps - 1);
        } else {
            self::$witnesses[] = new self($code);
        }
    }

    /** Flushes those that are still open, as Pest's is, and reports whether none is left. PHP would do that next. */
    private static function endOutputBuffers(): bool
    {
        while (OutputBuffers::canEndOne()) {
            ob_end_flush();
        }

        return ob_get_level() === 0;
    }

    private static function flush(string $output, int $code): string
    {
        if ($output !== '' || self::hasSession() || self::mayHoldJournal()) {
            return $output;
        }
        // This deletes the files of tmpfile(), and flushes what a stream has kept back.
        foreach (array_reverse(get_resources('stream')) as $stream) {
            if (is_resource($stream)) {
                @fclose($stream);
            }
        }
        if ($code === 0) {
            // Closing a stream may have run an extension's code too.
            if (! CleanUp::mayBeSkipped()) {
                return '';
            }
            ExitNotice::send();
        }
        // PHP has no other way to leave at once with an exit code.
        @pcntl_exec('/bin/sh', ['-c', "exit $code"], []);

        return '';
    }

    /** PHP writes an open session during its clean-up, perhaps through a handler of the project's. */
    private static function hasSession(): bool
    {
        return function_exists('session_status') && session_status() === PHP_SESSION_ACTIVE;
    }

    /**
     * SQLite removes its journal only as PHP frees the connection. One that is left would be applied to the next database of that name.
     * Only Linux tells which files are open.
     */
    private static function mayHoldJournal(): bool
    {
        // The descriptor with which glob() read the folder has gone, and the project's handler would hear of that.
        set_error_handler(static fn (): bool => true);
        $files = array_filter(array_map(readlink(...), glob('/proc/self/fd/*') ?: []));
        restore_error_handler();

        return $files === [] || preg_grep('/-(wal|journal)$/D', $files) !== [];
    }
}
