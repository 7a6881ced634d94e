<?php

declare(strict_types=1);

namespace Probe\Worker\Snippet;

use Closure;
use Probe\Worker\Process\Server;
use Probe\Worker\Protocol\Envelope;
use RuntimeException;

/**
 * A fork that is made before its request comes, since forking takes longer than most snippets do.
 * Until then it runs nothing of the project's, and is in its parent's process group, so it ends with it.
 */
final class Spare
{
    /** Snippets often come in a row. While some forks are waiting, none is made until the requests have paused for a moment. */
    private const MAX_WAITING = 3;

    private const IDLE_MICROSECONDS = 20_000;

    /** @var resource */
    private mixed $pipe;

    /** It is 0 in the fork itself. */
    private readonly int $pid;

    /** @param  string|null  $earlier  the last request that the parent has read */
    private function __construct(private readonly ?string $earlier)
    {
        $ends = stream_socket_pair(STREAM_PF_UNIX, STREAM_SOCK_STREAM, 0) ?: throw new RuntimeException('cannot make a pair of sockets');
        $this->pid = pcntl_fork();
        if ($this->pid === -1) {
            fwrite(STDERR, 'cannot fork: '.pcntl_strerror(pcntl_get_last_error())."\n");
            exit(1);
        }
        $this->pipe = $ends[$this->pid === 0 ? 0 : 1];
        stream_set_timeout($this->pipe, -1);
    }

    /**
     * Serves the requests, and returns only in a fork that is to act on the next one.
     *
     * @param  Closure(list<string>): void  $share  loads the scripts that a request wants every fork to have
     */
    public static function forkForEach(Server $server, Closure $share): self
    {
        Rehearsal::beforeForking();
        $line = null;
        $waiting = [];
        while (true) {
            if ($waiting === [] || (count($waiting) < self::MAX_WAITING && ! self::hasInput($server->requests, self::IDLE_MICROSECONDS))) {
                $waiting[] = $spare = new self($line);
                if ($spare->pid === 0) {
                    return $spare->leave($server);
                }

                continue;
            }
            $line = fgets($server->requests);
            if ($line === false) {
                self::discard($waiting);
                exit(0);
            }
            $scripts = Envelope::decode($line)->snippet()->scripts;
            $spare = array_shift($waiting);
            if ($scripts !== [] || $spare->isReadable()) {
                self::discard([$spare, ...$waiting]);
                $share($scripts);
                [$spare, $waiting] = [new self($line), []];
                if ($spare->pid === 0) {
                    return $spare->leave($server);
                }
            }
            $server->follow($spare->pid, false, static fn (): mixed => @fwrite($spare->pipe, $line));
        }
    }

    /** Call it in the fork. */
    public function awaitRequest(): Envelope
    {
        Rehearsal::inFork($this->earlier, until: $this->isReadable(...));
        mt_srand();
        clearstatcache(true);
        $line = (string) fgets($this->pipe);
        // The parent has ended without a request for this fork.
        if (! str_ends_with($line, "\n")) {
            posix_kill((int) getmypid(), SIGKILL);
        }
        fclose($this->pipe);
        error_clear_last();

        return Envelope::decode($line);
    }

    /** Comes first in the fork. Its copies of the other forks' sockets close as the list of those goes. */
    private function leave(Server $server): self
    {
        fclose($server->requests);

        return $this;
    }

    /** In the parent, this means that the fork has ended. In the fork, it means that its request has come. */
    private function isReadable(): bool
    {
        return self::hasInput($this->pipe, 0);
    }

    /** @param  resource  $stream */
    private static function hasInput(mixed $stream, int $withinMicroseconds): bool
    {
        [$read, $none] = [[$stream], null];

        return stream_select($read, $none, $none, 0, $withinMicroseconds) > 0;
    }

    /** @param  list<self>  $spares */
    private static function discard(array $spares): void
    {
        foreach ($spares as $spare) {
            posix_kill($spare->pid, SIGKILL);
            pcntl_waitpid($spare->pid, $status);
        }
    }
}
