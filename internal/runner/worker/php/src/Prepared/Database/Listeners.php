<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Closure;
use Illuminate\Events\Dispatcher;
use ReflectionClass;
use ReflectionFunction;

/** Reads a dispatcher's listeners without calling it, which the recorder would take for the test's doing. */
final class Listeners
{
    /** @return iterable<array{string, int}> the file and line of each of an event's listeners */
    public static function places(Dispatcher $events, string $event): iterable
    {
        $listeners = (fn (): array => $this->listeners)->call($events);
        foreach (array_map(self::unwrapped(...), $listeners[$event] ?? []) as $listener) {
            $class = is_array($listener) ? $listener[0] : (is_string($listener) ? explode('@', $listener)[0] : $listener);
            if (is_object($class) || class_exists($class, false)) {
                $code = $class instanceof Closure ? new ReflectionFunction($class) : new ReflectionClass($class);

                yield [(string) $code->getFileName(), (int) $code->getStartLine()];
            }
        }
    }

    /** Older versions of Laravel keep each listener inside a closure of their own. */
    public static function unwrapped(mixed $listener): mixed
    {
        return $listener instanceof Closure ? (new ReflectionFunction($listener))->getStaticVariables()['listener'] ?? $listener : $listener;
    }

    /** Runs work with a listener for every event. listen() and forget() would also drop the app's own such listeners. */
    public static function overhear(Dispatcher $events, Closure $listener, Closure $work): mixed
    {
        (fn (): array => [$this->wildcards['**'] = [$listener], $this->wildcardsCache = []])->call($events);
        try {
            return $work();
        } finally {
            (function (): void {
                unset($this->wildcards['**']);
                $this->wildcardsCache = [];
            })->call($events);
        }
    }
}
