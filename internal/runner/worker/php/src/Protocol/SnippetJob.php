<?php

declare(strict_types=1);

namespace Probe\Worker\Protocol;

use Probe\Worker\Snippet\Database;

/** Runs PHP statements in the booted project, or boots it and parks for the snippets that follow. */
final readonly class SnippetJob
{
    public Setup $setup;

    public bool $laravel;

    /** One of the modes in Snippet\Database. */
    public string $database;

    /** PHPUnit's, from which `database: test` takes its variables. */
    public string $configuration;

    public bool $migrate;

    /** Statements that run once, after the boot. */
    public string $prepare;

    /** Whether to roll back what the snippet writes. */
    public bool $isolate;

    /** Whether to keep mail, jobs and requests inside the process. */
    public bool $harmless;

    /** @var list<string> scripts to compile before parking */
    public array $preload;

    /** @var list<string> scripts that the parked process is to load, so that every later fork has them */
    public array $scripts;

    /** Whether the app booted before this snippet came, so that what it read from databases and services may have changed. */
    public bool $checksBootReads;

    public string $code;

    /** A PHP expression for the array of the snippet's variables. */
    public ?string $variables;

    public int $maxValueBytes;

    private bool $parks;

    /** @param array<string, mixed> $fields as decoded from JSON */
    public function __construct(array $fields)
    {
        $this->setup = new Setup($fields);
        $this->laravel = $fields['laravel'];
        $this->database = $fields['database'];
        $this->configuration = $fields['configuration'] ?? '';
        $this->migrate = $fields['migrate'];
        $this->prepare = $fields['prepare'];
        $this->isolate = $fields['isolate'];
        $this->harmless = $fields['harmless'];
        $this->preload = $fields['preload'] ?? [];
        $this->scripts = $fields['scripts'] ?? [];
        $this->checksBootReads = $fields['check_boot_reads'] ?? false;
        $this->code = $fields['code'];
        $this->variables = $fields['variables'] ?? null;
        $this->maxValueBytes = $fields['max_value_bytes'];
        $this->parks = $fields['prime'] ?? false;
    }

    /** Whether its changes to files are discarded, and its programs and requests refused. */
    public function isConfined(): bool
    {
        return $this->harmless && $this->database !== Database::HOST;
    }

    /** Whether its process must compile again, with their calls tapped, the scripts that opcache holds. */
    public function needsTaps(): bool
    {
        return $this->parks;
    }

    /** Whether its process stays, and forks for the snippets that follow. */
    public function parks(): bool
    {
        return $this->parks;
    }
}
