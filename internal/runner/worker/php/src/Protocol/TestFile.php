<?php

declare(strict_types=1);

namespace Probe\Worker\Protocol;

/** Which of a file's tests to run. A test is named by Identity::key(). */
final readonly class TestFile
{
    /** Files with the same number run in one process, even after a failure. */
    public int $unit;

    /** @var list<string>|null the tests to run, or null for all */
    public ?array $only;

    /** Whether to run the whole file if one of those no longer exists. */
    public bool $orAll;

    /** @var list<string> the tests not to run, even as dependencies */
    public array $never;

    /** @param array<string, mixed> $fields as decoded from JSON */
    public function __construct(array $fields)
    {
        $this->unit = $fields['unit'];
        $this->only = $fields['only'] ?? null;
        $this->orAll = $fields['or_all'] ?? false;
        $this->never = $fields['never'] ?? [];
    }
}
