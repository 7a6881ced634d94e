<?php

declare(strict_types=1);

namespace Probe\Worker\Confine\Native;

use Probe\Worker\Confine\Attempt;
use Probe\Worker\Confine\Outbound;
use Probe\Worker\Record\CallSites;
use ReflectionClass;

/** The taps that ComputedSites puts into a script. Each does for a computed name what Rewriter does for one that is written out. */
final class Computed
{
    /** What follows `new`. */
    public static function instantiated(mixed $class): mixed
    {
        if (! is_string($class)) {
            return $class;
        }
        $name = ltrim($class, '\\');
        Functions::admitClass($name);
        $standIn = Rewriter::standIn($name);

        return $standIn !== null && class_exists($name, false) ? $standIn : $class;
    }

    /** What newInstance() is about to be called on. */
    public static function reflector(mixed $subject): mixed
    {
        if (! $subject instanceof ReflectionClass || ! $subject->isInternal()) {
            return $subject;
        }
        /** @var class-string $class */
        $class = self::instantiated($subject->name);

        return $class === $subject->name ? $subject : new ReflectionClass($class);
    }

    /** What is about to be called. */
    public static function callee(mixed $callable): mixed
    {
        if (! is_string($callable) || ! self::isWatched($callable)) {
            return $callable;
        }
        $name = strtolower(ltrim($callable, '\\'));
        // The taps on such a function's arguments cannot be put in here, so it is not known what it will start or reach.
        if (CallSites::leavesProcess($name)) {
            Outbound::check(Attempt::service("$name() by a computed name", 'call'));
        }

        return Functions::named($name, '');
    }

    public static function isWatched(string $function): bool
    {
        $name = strtolower(ltrim($function, '\\'));

        return CallSites::leavesProcess($name) || Functions::standsInFor($name);
    }
}
