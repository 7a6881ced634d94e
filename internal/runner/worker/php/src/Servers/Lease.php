<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use Probe\Worker\Record\FileStream;
use RuntimeException;

/** A fork's hold on its slot's databases. It keeps `prune` away, and tells the next fork whether this one was killed. */
final class Lease
{
    /**
     * @param  resource  $file
     * @param  bool  $borrowed  whether the fork that started this process holds it
     */
    private function __construct(private readonly mixed $file, public readonly bool $wasKilled, public readonly bool $borrowed = false) {}

    public static function take(Owner $owner, bool $wait): self
    {
        $file = self::open($owner);
        if (! flock($file, $wait ? LOCK_EX : LOCK_EX | LOCK_NB)) {
            return new self($file, false, borrowed: true);
        }
        $lease = new self($file, (fstat($file)['size'] ?? 0) > 0);
        ftruncate($file, 1);
        $holder = getmypid();
        register_shutdown_function(static fn (): bool => getmypid() === $holder && is_resource($file) && ftruncate($file, 0));

        return $lease;
    }

    /** Keeps forks from the slot's databases while the result lives. Null means that one is using them. */
    public static function block(Owner $owner): ?self
    {
        return flock($file = self::open($owner), LOCK_EX | LOCK_NB) ? new self($file, false) : null;
    }

    public function markIntact(): void
    {
        ftruncate($this->file, 0);
    }

    /** @return resource */
    private static function open(Owner $owner): mixed
    {
        return FileStream::unseen(static fn (): mixed => fopen($owner->leaseFile(), 'ce')) ?: throw new RuntimeException("cannot open {$owner->leaseFile()}");
    }
}
