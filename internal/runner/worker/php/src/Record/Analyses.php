<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

use Probe\Worker\Protocol\Slot;

/**
 * Where one kind of analysis of scripts is kept. That of the packages takes seconds, so it is shared and lasts.
 * That of the project's own scripts, which may spell out a secret, goes with the slot.
 */
final class Analyses
{
    private readonly ContentCache $own;

    private readonly ContentCache $packages;

    /** @param list<class-string> $classes those that an answer may hold */
    public function __construct(Slot $slot, string $kind, array $classes = [])
    {
        $this->own = new ContentCache("$slot->hooks/$kind", $classes);
        $this->packages = new ContentCache("$slot->analyses-$kind", $classes);
    }

    public function of(bool $ownScript): ContentCache
    {
        return $ownScript ? $this->own : $this->packages;
    }
}
