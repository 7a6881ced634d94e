<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Closure;
use Illuminate\Events\Dispatcher;
use Illuminate\Support\Str;
use Probe\Worker\Prepared\Inputs;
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

    /** @return array<string, array<mixed>> the listeners by event, or by pattern for those with a wildcard */
    public static function all(Dispatcher $events): array
    {
        return (fn (): array => $this->listeners + $this->wildcards)->call($events);
    }

    /**
     * @param  array<string, array<mixed>>  $all  as all() gives them
     * @param  list<string>  $events
     * @return list<mixed> the listeners that hear any of the events
     */
    public static function hearing(array $all, array $events): array
    {
        $names = $events;
        foreach ($events as $event) {
            array_push($names, ...array_values(class_exists($event, false) ? class_implements($event) : []));
        }
        $hears = static fn (int|string $pattern): bool => str_contains("$pattern", '*')
            ? array_filter($events, static fn (string $event): bool => Str::is("$pattern", $event)) !== []
            : in_array($pattern, $names, true);

        return array_map(self::unwrapped(...), array_values(array_merge(...array_values(array_filter($all, $hears, ARRAY_FILTER_USE_KEY)))));
    }

    /** The object whose method or closure the listener is, if there is one. */
    public static function owner(mixed $listener): ?object
    {
        $owner = $listener instanceof Closure ? (new ReflectionFunction($listener))->getClosureThis() : (is_array($listener) ? $listener[0] : $listener);

        return is_object($owner) ? $owner : null;
    }

    /**
     * Equal in two processes if the listeners are the same code. A listener that is a class is an input of the image once it has run.
     *
     * @param  list<mixed>  $listeners
     */
    public static function digest(array $listeners, Sources $sources, Inputs $inputs): string
    {
        $names = [];
        foreach ($listeners as $listener) {
            if (! $listener instanceof Closure) {
                $names[] = array_map(static fn (mixed $part): mixed => is_object($part) ? $part::class : $part, is_array($listener) ? $listener : [$listener]);

                continue;
            }
            $code = new ReflectionFunction($listener);
            $file = (string) $code->getFileName();
            if (! $sources->isProbe($file)) {
                $names[] = [$file, $code->getStartLine(), $sources->isOwn($file) ? $inputs->file($file) : ''];
            }
        }

        return hash('xxh128', serialize($names));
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
