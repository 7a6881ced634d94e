<?php

declare(strict_types=1);

namespace Probe\Worker\Standby;

use Probe\Worker\Process\Restart;

/** The classes that this process declared before it had a job. Only a standby has any. */
final class Preloaded
{
    /** @var array<string, PackageClass> by name */
    private static array $classes = [];

    private static ?Restart $restart = null;

    /** @param array<string, PackageClass> $classes */
    public static function set(array $classes, Restart $restart): void
    {
        [self::$classes, self::$restart] = [$classes, $restart];
    }

    public static function isStandby(): bool
    {
        return self::$restart !== null;
    }

    public static function has(string $class): bool
    {
        return isset(self::$classes[$class]);
    }

    /** Leaves the job to an ordinary fork if it is too late for a hook. */
    public static function expectHook(string $class, string $method, bool $required): void
    {
        $wasRequired = self::$classes[$class]->hooks[$method] ?? null;
        if (self::has($class) && ($wasRequired === null || ($required && ! $wasRequired))) {
            self::$restart?->because("the standby has no hook on $class::$method()");
        }
    }
}
