<?php

declare(strict_types=1);

namespace Probe\Worker\Protocol;

/** Asks a job to report the inputs that it observes. */
final readonly class Recording
{
    /** Whether to follow the use of Laravel's config, routes and listeners. */
    public bool $laravel;

    /** @var list<string> files whose every include must be seen, relative to the project */
    public array $scripts;

    /** @var array<string, array<string, mixed>> what a boot job found, for Deferral */
    public array $deferred;

    /** @param array<string, mixed> $fields as decoded from JSON */
    public function __construct(array $fields)
    {
        $this->laravel = $fields['laravel'];
        $this->scripts = $fields['scripts'] ?? [];
        $this->deferred = $fields['deferred'] ?? [];
    }
}
