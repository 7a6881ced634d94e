<?php

declare(strict_types=1);

namespace Probe\Worker\Protocol;

/** Lists the app's routes. */
final readonly class RoutesJob extends FrameworkJob
{
    public function isConfined(): bool
    {
        return true;
    }
}
