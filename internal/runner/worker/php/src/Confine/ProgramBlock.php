<?php

declare(strict_types=1);

namespace Probe\Worker\Confine;

use Closure;

/** Stops programs in code that was loaded without taps. None can start while a variable is longer than the system allows. */
final class ProgramBlock
{
    private const VARIABLE = 'NO_PROGRAM_MAY_START';

    private const BYTES = 2 << 20;

    private static bool $isOn = false;

    public static function during(Closure $work): mixed
    {
        self::start();
        try {
            return $work();
        } finally {
            self::lift();
            self::$isOn = false;
        }
    }

    /** Stops them for the rest of the process, and in its forks. */
    public static function start(): void
    {
        self::$isOn = true;
        self::resume();
    }

    /** Whether a warning of PHP's says that a program could not start, and this is why. */
    public static function caused(string $warning): bool
    {
        return preg_match('/^(exec|shell_exec|system|passthru|popen|proc_open)\(/', $warning) === 1 && getenv(self::VARIABLE) !== false;
    }

    /** Lets a program start that has passed the check. */
    public static function lift(): void
    {
        if (self::$isOn) {
            putenv(self::VARIABLE);
        }
    }

    public static function resume(): void
    {
        if (self::$isOn) {
            putenv(self::VARIABLE.'='.str_repeat('1', self::BYTES));
        }
    }
}
