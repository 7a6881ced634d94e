<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

/**
 * The kernel takes some milliseconds to free a fork's memory. So a fork that has nothing left to do but exit with 0 says so first,
 * and its parent reports the end meanwhile. The notice is a SIGCHLD, which a parent that is not listening ignores.
 */
final class ExitNotice
{
    /** The code of a signal that a process has sent, and not the kernel. PHP does not define SI_USER on every system. */
    private const SENT_BY_PROCESS = 0;

    private bool $hasCome = false;

    /** From now on, that child's notice interrupts a wait, and so does its end. */
    public function __construct(int $child)
    {
        pcntl_signal(SIGCHLD, function (int $signal, mixed $info) use ($child): void {
            $this->hasCome = $this->hasCome || (($info['pid'] ?? null) === $child && $info['code'] === self::SENT_BY_PROCESS);
        }, false);
    }

    public static function send(): void
    {
        if (function_exists('posix_kill') && function_exists('posix_getppid')) {
            posix_kill(posix_getppid(), SIGCHLD);
        }
    }

    public function hasCome(): bool
    {
        pcntl_signal_dispatch();

        return $this->hasCome;
    }

    /** The next fork must not inherit the handler, and the end of a standby must not interrupt the wait for a request. */
    public function stopListening(): void
    {
        pcntl_signal(SIGCHLD, SIG_DFL);
        // This drops what has come meanwhile.
        pcntl_signal_dispatch();
    }
}
