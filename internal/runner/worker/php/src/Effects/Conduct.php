<?php

declare(strict_types=1);

namespace Probe\Worker\Effects;

/** What a config or routes file was seen to do as it ran. Each sentence starts with the file's path. */
final class Conduct
{
    /** What it did besides giving its settings or routes. Such a file runs at each boot, and every test depends on it. */
    public ?string $effect = null;

    /** Why it may give something else next time, though its inputs hold. Such a file runs at each boot. */
    public ?string $variation = null;

    /** Whether a second run has given the same as a first. */
    public bool $repeats = false;

    /** Whether this was not the file's first watched run. A fork's first boot may have effects that its later ones lack. */
    public bool $watchedBefore = false;

    /** @var list<string> the file, and the project's others that it included and that do more than declare a class */
    public array $scripts = [];

    /** @var list<string> the other paths that it looked at */
    public array $paths = [];

    /** @var list<string> the folders that it listed */
    public array $folders = [];

    /** @var list<string> the static properties that it may have read, as "Class::$name" */
    public array $statics = [];

    /** @var list<string> the functions and methods whose static variables it may have read */
    public array $staticVariables = [];

    /** @var list<string> the app's services that it asked for */
    public array $services = [];

    public bool $readsGlobals = false;

    public bool $readsConfig = false;

    public function mayBeReplayed(): bool
    {
        return $this->effect === null && $this->variation === null;
    }
}
