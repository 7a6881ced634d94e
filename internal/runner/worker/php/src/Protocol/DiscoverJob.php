<?php

declare(strict_types=1);

namespace Probe\Worker\Protocol;

/** Lists the test files and what each holds, and runs no test. */
final readonly class DiscoverJob extends FrameworkJob
{
    /** @var list<string> files to leave out */
    public array $known;

    /** @var list<string> files to load only for what they declare */
    public array $needs;

    /** @param array<string, mixed> $fields as decoded from JSON */
    public function __construct(array $fields)
    {
        parent::__construct($fields);
        $this->known = $fields['known'] ?? [];
        $this->needs = $fields['needs'] ?? [];
    }
}
