<?php

declare(strict_types=1);

namespace Probe\Worker\Protocol;

/** Fills the shared opcache. */
final readonly class WarmJob extends FrameworkJob
{
    /** @var list<string> by their absolute paths */
    public array $scripts;

    /** @param array<string, mixed> $fields as decoded from JSON */
    public function __construct(array $fields)
    {
        parent::__construct($fields);
        $this->scripts = $fields['scripts'] ?? [];
    }
}
