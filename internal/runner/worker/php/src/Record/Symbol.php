<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

use ReflectionClass;

/** Compares the names of classes and functions as code spells them. */
final class Symbol
{
    /** The name without its namespace, in lower case, since PHP ignores the case of such names. */
    public static function lastSegment(string $name): string
    {
        return strtolower(substr((string) strrchr("\\$name", '\\'), 1));
    }

    /**
     * @param  ReflectionClass<object>  $class
     * @return list<string> its own file, and those of the traits from which it takes members
     */
    public static function filesOf(ReflectionClass $class): array
    {
        return array_merge(array_filter([$class->getFileName()]), ...array_map(self::filesOf(...), array_values($class->getTraits())));
    }
}
