<?php

declare(strict_types=1);

namespace Probe\Worker\Protocol;

/** Compiles and links classes. */
final readonly class CompileJob extends FrameworkJob
{
    /** @var list<string> relative to the project */
    public array $scripts;

    /** @param array<string, mixed> $fields as decoded from JSON */
    public function __construct(array $fields)
    {
        parent::__construct($fields);
        $this->scripts = $fields['scripts'];
    }
}
