<?php

declare(strict_types=1);

namespace Probe;

/**
 * What a process left when it ended.
 *
 * @internal
 */
final readonly class Output
{
    public function __construct(public int $exitCode, public string $stdout, public string $stderr)
    {
    }
}
