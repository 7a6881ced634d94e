<?php

declare(strict_types=1);

namespace Probe\Worker\Confine\Native;

/** Making one throws if the class may not be used. It is an object because PHP allows `new` in a parameter's default, but no call. */
final class Admission
{
    public function __construct(string $class)
    {
        Functions::admitClass($class);
    }
}
