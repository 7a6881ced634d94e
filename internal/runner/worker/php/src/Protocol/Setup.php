<?php

declare(strict_types=1);

namespace Probe\Worker\Protocol;

use Probe\Worker\Suite\Paths;

/** What every kind of job says about the project and the call. */
final readonly class Setup
{
    public string $root;

    public Paths $paths;

    /** The absolute path of Composer's folder. It may lead through a link. */
    public string $vendor;

    /** Identifies the installed packages. */
    public string $packages;

    /** @var list<string> the pieces of prepared state that are switched on */
    public array $prepared;

    /** The id of the call, if the job is part of one. */
    public ?string $call;

    /** Whether to time the app's boots. */
    public bool $profile;

    /** @param array<string, mixed> $fields as decoded from JSON */
    public function __construct(array $fields)
    {
        $this->root = $fields['root'];
        $this->paths = new Paths($this->root);
        $this->vendor = $this->paths->absolute($fields['vendor']);
        $this->packages = $fields['packages'];
        $this->prepared = $fields['prepared'] ?? [];
        $this->call = $fields['call'] ?? null;
        $this->profile = $fields['profile'] ?? false;
    }

    /** How the path of each script that PHP has loaded from a package begins. */
    public function vendorPrefix(): string
    {
        return realpath($this->vendor).'/';
    }
}
