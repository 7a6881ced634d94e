<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

/** A claim to be the first of its kind on a slot in one call. It is kept in a file, so it stays the claimant's in a later fork. */
final class FirstInCall
{
    private readonly string $text;

    /** @param string $claimant tells this one from the others that may claim it */
    public function __construct(private readonly string $file, private readonly string $call, string $claimant)
    {
        $this->text = "$call ".hash('xxh128', $claimant);
    }

    /** Null if nobody has claimed it in this call. */
    public function isMine(): ?bool
    {
        $claimed = is_file($this->file) ? (string) @file_get_contents($this->file) : '';

        return str_starts_with($claimed, "$this->call ") ? $claimed === $this->text : null;
    }

    /** Reports whether the claim could be written. */
    public function claim(): bool
    {
        return @file_put_contents($this->file, $this->text) !== false;
    }
}
