<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

/**
 * The kernel takes some milliseconds to free a fork's memory. So a fork that has nothing left to do but exit with 0 says so
 * first, and its parent reports the end meanwhile. The notice is a SIGURG, which a parent that is not listening ignores.
 */
final class ExitNotice
{
    private bool $hasCome = false;

    /** Listens for that child's notice, which also interrupts a wait. */
    public function __construct(int $child)
    {
        pcntl_signal(SIGURG, function (int $signal, mixed $info) use ($child): void {
            $this->hasCome = $this->hasCome || ($info['pid'] ?? null) === $child;
        }, false);
    }

    public static function send(): void
    {
        if (function_exists('posix_kill') && function_exists('posix_getppid')) {
            posix_kill(posix_getppid(), SIGURG);
        }
    }

    public function hasCome(): bool
    {
        pcntl_signal_dispatch();

        return $this->hasCome;
    }

    /** The next fork must not inherit the handler. */
    public function stopListening(): void
    {
        pcntl_signal(SIGURG, SIG_DFL);
    }
}
