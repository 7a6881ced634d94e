<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

use Probe\Worker\Record\FileStream;

/**
 * Lets --watch stop the forks between test files, where no test has a file rewritten that it means to restore.
 * A fork shares one lock while it works. The watch takes another first, which keeps forks from going on.
 */
final class Pause
{
    private const RETRY_MICROSECONDS = 10_000;

    /** @var resource|null */
    private mixed $turnstile = null;

    /** @var resource|null */
    private mixed $working = null;

    public function __construct(private readonly Stop $stop) {}

    /**
     * Call it in the fork itself, since a lock on a file that its parent opened would outlast it.
     *
     * @param  string  $folder  has the locks' files once a watch has run
     */
    public function join(string $folder): void
    {
        FileStream::unseen(function () use ($folder): void {
            if ($this->working === null && is_file("$folder/turnstile.lock") && is_file("$folder/working.lock")) {
                $this->turnstile = @fopen("$folder/turnstile.lock", 're') ?: null;
                $this->working = @fopen("$folder/working.lock", 're') ?: null;
            }
        });
    }

    /** Returns when the watch lets the forks go on, or when this one is to stop. */
    public function waitIfAsked(): void
    {
        if (! is_resource($this->turnstile) || ! is_resource($this->working)) {
            return;
        }
        flock($this->working, LOCK_UN);
        while (! flock($this->turnstile, LOCK_SH | LOCK_NB, $isHeld) && $isHeld) {
            if ($this->stop->isAsked()) {
                return;
            }
            usleep(self::RETRY_MICROSECONDS);
        }
        flock($this->working, LOCK_SH);
        flock($this->turnstile, LOCK_UN);
    }
}
