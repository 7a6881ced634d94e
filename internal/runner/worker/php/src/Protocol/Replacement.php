<?php

declare(strict_types=1);

namespace Probe\Worker\Protocol;

/** Text to load in place of one of the project's files: a mutant, or the unmutated code that it is compared with. */
final readonly class Replacement
{
    /** Relative to the project. */
    public string $path;

    public string $text;

    /** @var list<string> the short names of those that the file declares */
    public array $classes;

    /** Whether the file is loaded by its path, and not by an autoloader. */
    public bool $byPath;

    public bool $isMutant;

    /** @var list<string>|null the paths that the unmutated code changes, or null while those are being listed */
    public ?array $mayChange;

    /** @var list<string> the programs, requests and services that the unmutated code uses */
    public array $mayAttempt;

    /** In bytes. It applies only where PHP has no limit. */
    public ?int $memoryLimit;

    /** @param array<string, mixed> $fields as decoded from JSON */
    public function __construct(array $fields)
    {
        $this->path = $fields['path'];
        $this->text = base64_decode($fields['text']);
        $this->classes = $fields['classes'] ?? [];
        $this->byPath = $fields['by_path'] ?? false;
        $this->isMutant = $fields['mutated'] ?? false;
        $this->mayChange = ($fields['guarded'] ?? false) ? $fields['may_change'] ?? [] : null;
        $this->mayAttempt = $fields['may_attempt'] ?? [];
        $this->memoryLimit = $fields['memory_limit'] ?? null;
    }
}
