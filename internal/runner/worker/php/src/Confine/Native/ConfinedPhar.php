<?php

declare(strict_types=1);

namespace Probe\Worker\Confine\Native;

use ReturnTypeWillChange;

/** Has a Phar or a PharData work on the overlay's copy of its archive. What would reach other files is refused. */
trait ConfinedPhar
{
    public function __construct(string $filename, mixed ...$options)
    {
        parent::__construct(Files::toChange($filename), ...$options);
    }

    /** @param array<string>|string|null $files */
    public function extractTo(string $directory, array|string|null $files = null, bool $overwrite = false): bool
    {
        Functions::writer(parent::class, 'extractTo');

        return parent::extractTo($directory, $files, $overwrite);
    }

    #[ReturnTypeWillChange]
    public function compress(int $compression, ?string $extension = null): mixed
    {
        Functions::writer(parent::class, 'compress');

        return parent::compress($compression, $extension);
    }
}
