<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

/**
 * The kernel takes some milliseconds to free a fork's memory. So a fork that has nothing left to do but exit with 0 says so first,
 * and its parent reports the end meanwhile. The notice is two signals that a parent ignores unless it is listening.
 * One would not do, since a test may send that to its parent too.
 */
final class ExitNotice
{
    /** The code of a signal that a process has sent, and not the kernel. PHP does not define SI_USER on every system. */
    private const SENT_BY_PROCESS = 0;

    /** @var array<int, true> those of the signals that the child has sent */
    private array $sent = [];

    /** From now on, that child's notice interrupts a wait, and so does its end. */
    public function __construct(int $child)
    {
        $note = function (int $signal, mixed $info) use ($child): void {
            // PHP names the sender only of some signals, and SIGURG is not among them.
            if ($signal === SIGURG || (($info['pid'] ?? null) === $child && $info['code'] === self::SENT_BY_PROCESS)) {
                $this->sent[$signal] = true;
            }
        };
        pcntl_signal(SIGURG, $note, false);
        pcntl_signal(SIGCHLD, $note, false);
    }

    public static function send(): void
    {
        if (function_exists('posix_kill') && function_exists('posix_getppid')) {
            posix_kill(posix_getppid(), SIGURG);
            posix_kill(posix_getppid(), SIGCHLD);
        }
    }

    public function hasCome(): bool
    {
        pcntl_signal_dispatch();

        return isset($this->sent[SIGURG], $this->sent[SIGCHLD]);
    }

    /** The next fork must not inherit the handlers, and the end of a standby must not interrupt the wait for a request. */
    public function stopListening(): void
    {
        pcntl_signal(SIGURG, SIG_DFL);
        pcntl_signal(SIGCHLD, SIG_DFL);
        // This drops what has come meanwhile.
        pcntl_signal_dispatch();
    }
}
