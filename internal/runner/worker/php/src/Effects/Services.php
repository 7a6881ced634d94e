<?php

declare(strict_types=1);

namespace Probe\Worker\Effects;

use Closure;
use Illuminate\Container\Container;
use Illuminate\Support\Facades\Facade;

/** Finds which of the app's services some work asks for. */
final class Services
{
    /** What a config or routes file is given anyway. */
    private const GIVEN = ['app', 'config', 'router', Container::class];

    /** @return array{mixed, list<string>} what the work returned, and the services' names */
    public static function askedBy(Closure $work): array
    {
        $app = Container::getInstance();
        $asked = [];
        $note = static function (string $name) use (&$asked): void {
            $asked[$name] = true;
        };
        $facades = static fn (?array $known): array => Closure::bind(static function () use ($known): array {
            [$was, self::$resolvedInstance] = [self::$resolvedInstance, $known];

            return $was ?? [];
        }, null, Facade::class)();
        // A facade asks the container only once, unless it forgets the answer.
        $known = $facades([]);
        (fn (): Closure => $this->globalBeforeResolvingCallbacks[] = $note)->call($app);
        try {
            $result = $work();
        } finally {
            (fn (): array => $this->globalBeforeResolvingCallbacks = array_values(array_filter($this->globalBeforeResolvingCallbacks, static fn (Closure $callback): bool => $callback !== $note)))->call($app);
            $facades($facades([]) + $known);
        }

        return [$result, array_values(array_diff(array_map(strval(...), array_keys($asked)), self::GIVEN))];
    }

    /**
     * @param  list<string>  $names
     * @return array<string, mixed> those of the services that the app has made
     */
    public static function made(array $names): array
    {
        return $names === [] ? [] : (fn (): array => array_intersect_key($this->instances, array_flip($names)))->call(Container::getInstance());
    }
}
