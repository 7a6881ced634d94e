<?php

declare(strict_types=1);

namespace Probe\Worker\Protocol;

/** A job that starts the project's PHPUnit or Pest, as every kind but a snippet may. */
abstract readonly class FrameworkJob
{
    public Setup $setup;

    public Framework $framework;

    /** Identifies the project's source and packages. */
    public string $codeHash;

    public ?Recording $recording;

    public ?Replacement $replacement;

    /** @param array<string, mixed> $fields as decoded from JSON */
    public function __construct(array $fields)
    {
        $this->setup = new Setup($fields);
        $this->framework = new Framework($fields);
        $this->codeHash = $fields['code'];
        $this->recording = isset($fields['record']) ? new Recording($fields['record']) : null;
        $this->replacement = isset($fields['source']) ? new Replacement($fields['source']) : null;
    }

    /** Whether its process must load scripts with their calls tapped. */
    public function needsTaps(): bool
    {
        return $this->recording !== null || $this->replacement !== null || $this->isConfined();
    }

    /** Whether it boots the app on Probe's own account. */
    public function isConfined(): bool
    {
        return false;
    }

    /** Whether its process stays, and forks for the jobs that follow. */
    public function parks(): bool
    {
        return false;
    }
}
