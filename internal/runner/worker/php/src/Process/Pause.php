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
    /** @var resource|null */
    private mixed $turnstile = null;

    /** @var resource|null */
    private mixed $working = null;

    /**
     * Call it in the fork itself, since a lock on a file that its parent opened would outlast it.
     *
     * @param  string  $folder  has the locks' files once a watch has run
     */
    public function join(string $folder): void
    {
        FileStream::unseen(function () use ($folder): void {
            if (is_file("$folder/turnstile.lock") && is_file("$folder/working.lock")) {
                $this->turnstile = @fopen("$folder/turnstile.lock", 're') ?: null;
                $this->working = @fopen("$folder/working.lock", 're') ?: null;
            }
        });
        $this->waitIfAsked();
    }

    public function waitIfAsked(): void
    {
        if (! is_resource($this->turnstile) || ! is_resource($this->working)) {
            return;
        }
        flock($this->working, LOCK_UN);
        flock($this->turnstile, LOCK_SH);
        flock($this->working, LOCK_SH);
        flock($this->turnstile, LOCK_UN);
    }
}
