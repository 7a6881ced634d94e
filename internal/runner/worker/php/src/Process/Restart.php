<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

use Probe\Worker\Record\FileStream;

/** Asks the runner to throw a job's events away and run it again. It asks through a file, so that an isolated test's process can too. */
final class Restart
{
    public bool $isAsked = false;

    public function __construct(private readonly string $scratch) {}

    public function because(string $reason): never
    {
        $this->isAsked = true;
        FileStream::unseen(fn (): mixed => file_put_contents("$this->scratch/restart", $reason));
        exit(2);
    }
}
