<?php

declare(strict_types=1);

namespace Probe\Worker\Protocol;

/** Boots the app as a test would, and says what the boot produced. */
final readonly class BootJob extends FrameworkJob
{
    /** "Class in file" for that test case's createApplication(), or '' for Laravel's own boot. */
    public string $way;

    /** @var list<string> the config keys, routes and events whose values are wanted */
    public array $keys;

    /** @var array{command: string, options: array<string, mixed>}|null how to migrate after the boot, if the tables are wanted */
    public ?array $migration;

    /** @param array<string, mixed> $fields as decoded from JSON */
    public function __construct(array $fields)
    {
        parent::__construct($fields);
        $this->way = $fields['way'] ?? '';
        $this->keys = $fields['keys'] ?? [];
        $this->migration = $fields['migration'] ?? null;
    }

    public function isConfined(): bool
    {
        return true;
    }
}
