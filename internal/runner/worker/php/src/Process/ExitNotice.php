<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

/**
 * The kernel takes some milliseconds to free a fork's memory. So a fork that has nothing left to do but exit with 0 says so first,
 * and its parent reports the end meanwhile.
 *
 * The notice is that the fork works in a folder where no test has any business, which the parent reads in /proc. A signal only wakes
 * the parent, since a test may send any. This needs no stream, which a test could close or write to, and none of the project's wrappers.
 */
final class ExitNotice
{
    private const FOLDER = '/proc/%d/fdinfo';

    /** From now on, that child's notice interrupts a wait, and so does its end. */
    public function __construct(private readonly int $child)
    {
        pcntl_signal(SIGCHLD, static fn (): null => null, false);
    }

    public static function send(): void
    {
        if (function_exists('posix_kill') && function_exists('posix_getppid') && self::quietly(chdir(...), sprintf(self::FOLDER, getmypid()))) {
            posix_kill(posix_getppid(), SIGCHLD);
        }
    }

    public function hasCome(): bool
    {
        pcntl_signal_dispatch();

        return function_exists('readlink') && self::quietly(readlink(...), "/proc/$this->child/cwd") === sprintf(self::FOLDER, $this->child);
    }

    /** The next fork must not inherit the handler, and the end of a standby must not interrupt the wait for a request. */
    public function stopListening(): void
    {
        pcntl_signal(SIGCHLD, SIG_DFL);
        // This drops what has come meanwhile.
        pcntl_signal_dispatch();
    }

    /** Without the notice, the parent just waits for the end. So no handler is to hear of a failure. */
    private static function quietly(callable $function, string $path): mixed
    {
        set_error_handler(static fn (): bool => true);
        try {
            return $function($path);
        } finally {
            restore_error_handler();
        }
    }
}
