<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use Probe\Worker\Protocol\Slot;

/** Who made a database. */
final class Owner
{
    private const VERSION = 1;

    /**
     * @param  string  $machine  the host and the user
     * @param  string  $slot  the slot's folder
     * @param  string  $image  the image that a template belongs to, or ''
     */
    private function __construct(public readonly string $machine, public readonly string $root, public readonly string $slot, public readonly string $image) {}

    public static function of(string $root, Slot $slot): self
    {
        $folder = $slot->folder;

        // The folder above those of all checkouts is named after the user.
        return new self(gethostname().' '.dirname($folder, 2), $root, $folder, '');
    }

    public static function read(?string $note): ?self
    {
        $fields = json_decode((string) $note, true);

        return is_array($fields) && ($fields['probe'] ?? null) === self::VERSION ? new self($fields['machine'], $fields['root'], $fields['slot'], $fields['image']) : null;
    }

    public function forImage(string $image): self
    {
        return new self($this->machine, $this->root, $this->slot, $image);
    }

    public function note(): string
    {
        return json_encode(['probe' => self::VERSION] + get_object_vars($this), JSON_THROW_ON_ERROR);
    }

    public function slotNumber(): int
    {
        return (int) substr((string) strrchr($this->slot, '-'), 1);
    }

    /** The file that a fork locks while it uses the slot's databases. */
    public function leaseFile(): string
    {
        return "$this->slot.database";
    }
}
