<?php

declare(strict_types=1);

namespace Probe\Worker\Confine\Native;

use PharData;

/** Has a PharData work on the overlay's copy of its archive. What would reach other files is refused. */
trait ConfinedPhar
{
    public function __construct(string $filename, int $flags = PharData::SKIP_DOTS | PharData::UNIX_PATHS, ?string $alias = null, int $format = 0)
    {
        parent::__construct(Files::toChange($filename), $flags, $alias, $format);
    }

    /** @param array<string>|string|null $files */
    public function extractTo(string $directory, array|string|null $files = null, bool $overwrite = false): bool
    {
        Functions::writer('PharData', 'extractTo');

        return parent::extractTo($directory, $files, $overwrite);
    }

    public function compress(int $compression, ?string $extension = null): ?PharData
    {
        Functions::writer('PharData', 'compress');

        return parent::compress($compression, $extension);
    }
}
