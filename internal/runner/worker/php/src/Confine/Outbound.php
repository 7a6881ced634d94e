<?php

declare(strict_types=1);

namespace Probe\Worker\Confine;

use Closure;

/** Every Attempt passes through here, from a tapped call or a hooked client. It is static because tapped code must find it. */
final class Outbound
{
    /** @var (Closure(Attempt): void)|null is given each attempt, and throws to refuse it */
    private static ?Closure $check = null;

    /** @var (Closure(Attempt): void)|null hears of each program that has passed the check */
    public static ?Closure $beforeProgram = null;

    public static function isChecked(): bool
    {
        return self::$check !== null;
    }

    /** @param (Closure(Attempt): void)|null $check null allows everything */
    public static function checkWith(?Closure $check): void
    {
        self::$check = $check;
    }

    /**
     * Runs work under another check, and then puts the present one back.
     *
     * @param  (Closure(Attempt): void)|null  $check
     */
    public static function under(?Closure $check, Closure $work): mixed
    {
        [$outer, self::$check] = [self::$check, $check];
        try {
            return $work();
        } finally {
            self::$check = $outer;
        }
    }

    /**
     * Runs work under the present check, if there is one, and tells a listener of each attempt that passes.
     *
     * @param  Closure(Attempt): void  $listener
     */
    public static function overhearing(Closure $listener, Closure $work): mixed
    {
        $check = self::$check;

        return self::under(static function (Attempt $attempt) use ($check, $listener): void {
            $check?->__invoke($attempt);
            $listener($attempt);
        }, $work);
    }

    public static function check(Attempt $attempt): void
    {
        self::$check?->__invoke($attempt);
        if ($attempt->kind === Attempt::PROGRAM) {
            self::$beforeProgram?->__invoke($attempt);
            ProgramBlock::lift();
        }
    }

    /** Checks an attempt and makes it. What that takes, such as opening a socket, is not checked again. */
    public static function make(Attempt $attempt, Closure $work): mixed
    {
        self::check($attempt);
        try {
            return self::isChecked() ? self::under(null, $work) : $work();
        } finally {
            ProgramBlock::resume();
        }
    }
}
