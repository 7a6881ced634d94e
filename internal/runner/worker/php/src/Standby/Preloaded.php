<?php

declare(strict_types=1);

namespace Probe\Worker\Standby;

use Probe\Worker\Process\Restart;

/** The classes that this process declared before it had a job. Only a standby has any. */
final class Preloaded
{
    /** @var array<string, PackageClass> by name */
    private static array $classes = [];

    /** @var array<string, PackageClass> those that the runner has listed, and that could not be declared */
    private static array $leftOut = [];

    private static ?Restart $restart = null;

    /**
     * @param  array<string, PackageClass>  $classes
     * @param  array<string, PackageClass>  $leftOut
     */
    public static function set(array $classes, array $leftOut, Restart $restart): void
    {
        [self::$classes, self::$leftOut, self::$restart] = [$classes, $leftOut, $restart];
    }

    /** @return list<string> */
    public static function files(): array
    {
        return array_column(self::$classes, 'file');
    }

    public static function wasLeftOut(string $class): bool
    {
        return isset(self::$leftOut[$class]);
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
