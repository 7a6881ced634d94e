<?php

declare(strict_types=1);

namespace Probe\Worker\Protocol;

/** Drops the test databases that are no longer needed. */
final readonly class PruneJob extends FrameworkJob
{
    /** How many slots keep their databases. */
    public int $slots;

    public bool $dryRun;

    /** @param array<string, mixed> $fields as decoded from JSON */
    public function __construct(array $fields)
    {
        parent::__construct($fields);
        $this->slots = $fields['prune']['slots'];
        $this->dryRun = $fields['prune']['dry_run'];
    }

    public function isConfined(): bool
    {
        return true;
    }
}
