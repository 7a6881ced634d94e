<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

/** Compares the names of classes and functions as code spells them. */
final class Symbol
{
    /** The name without its namespace, in lower case, since PHP ignores the case of such names. */
    public static function lastSegment(string $name): string
    {
        return strtolower(substr((string) strrchr("\\$name", '\\'), 1));
    }
}
