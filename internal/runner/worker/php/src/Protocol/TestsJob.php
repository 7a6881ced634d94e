<?php

declare(strict_types=1);

namespace Probe\Worker\Protocol;

/** Runs tests. With no files, it either becomes the fork server or writes the reports of coverage. */
final readonly class TestsJob extends FrameworkJob
{
    /** @var array<string, TestFile> by path */
    public array $files;

    /** @var array<string, list<int>> for each file to load, the listings that have it: see Loader */
    public array $listings;

    /** @var list<string> files to load only for what they declare */
    public array $needs;

    /** Whether to wait after each test's start, so that the news outlives a runner that the test kills. */
    public bool $announce;

    /** Whether to end after the first unit that passes, and not after the first that fails. */
    public bool $whileRed;

    /** Whether it is a fork of a small call to a daemon, so that few others will gain from what it learns. */
    public bool $isSmall;

    /** Whether the slot keeps a standby for forks like this one. */
    public bool $isPrompt;

    /** @var list<string>|null the classes to load, if the job is to become the fork server */
    public ?array $preload;

    /** @var array{pieces: string, clover?: string, html?: string}|null the file of coverage to read, and the reports to write */
    public ?array $reports;

    /** @param array<string, mixed> $fields as decoded from JSON */
    public function __construct(array $fields)
    {
        parent::__construct($fields);
        $this->files = array_map(static fn (array $file): TestFile => new TestFile($file), $fields['files']);
        $this->listings = $fields['listings'];
        $this->needs = $fields['needs'] ?? [];
        $this->announce = $fields['announce'] ?? false;
        $this->whileRed = $fields['while_red'] ?? false;
        $this->isSmall = $fields['small'] ?? false;
        $this->isPrompt = $fields['prompt'] ?? false;
        $this->preload = $fields['prime'] ?? null;
        $this->reports = $fields['reports'] ?? null;
    }

    /** Whether several units share the fork, so that a failure in it is confirmed in another. */
    public function isBatch(): bool
    {
        return count(array_unique(array_column($this->files, 'unit'))) > 1;
    }

    public function parks(): bool
    {
        return $this->preload !== null;
    }
}
