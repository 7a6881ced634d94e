<?php

declare(strict_types=1);

namespace Probe\Worker\Boot;

use Closure;
use Illuminate\Foundation\Application;
use Illuminate\Support\Str;
use ReflectionClass;
use ReflectionFunction;

/** What one boot produced. It answers each key that a test may have used. */
final class Snapshot
{
    public readonly RouteTable $routes;

    /** @var list<string> the project's own providers' files */
    public readonly array $providers;

    /** @var array<string, array<mixed>> */
    private array $listeners;

    /** @var array<string, array<mixed>> */
    private array $wildcards;

    /**
     * @param  array<string, mixed>  $config  as the files gave it, before any provider ran
     * @param  array<string, true>  $discovered  the listeners that were found in folders
     */
    public function __construct(Application $app, private readonly array $config, array $discovered, private readonly Fingerprint $fingerprint)
    {
        $this->routes = new RouteTable($app['router']->getRoutes(), $fingerprint);
        $describe = static fn (array $listeners): array => self::inStableOrder(array_map(self::listener(...), $listeners), $discovered);
        $this->listeners = array_map($describe, (fn (): array => $this->listeners)->call($app['events']));
        $this->wildcards = array_map($describe, (fn (): array => $this->wildcards)->call($app['events']));
        ksort($this->listeners);
        $this->providers = array_values(array_filter(array_map(
            static fn (string $class): string => class_exists($class, false) ? (string) (new ReflectionClass($class))->getFileName() : '',
            array_keys($app->getLoadedProviders()),
        ), $fingerprint->isOwn(...)));
    }

    /** @return array<string, string> two boots with these, and the same settings, answer every key alike */
    public function digest(): array
    {
        return array_map($this->fingerprint->of(...), ['routes' => $this->routes->all(), 'listeners' => [$this->listeners, $this->wildcards], 'providers' => $this->providers]);
    }

    public function answer(string $key): string
    {
        [$kind, $name] = explode(':', $key, 2) + [1 => ''];

        return $this->fingerprint->of(match ($kind) {
            'config' => $name === '*' ? $this->config : $this->setting($name),
            'request' => $this->routes->matching(...explode(' ', $name, 3)),
            'route' => $name === '*' ? $this->routes->all() : $this->routes->named($name),
            'url' => $this->routes->address($name),
            'action' => $this->routes->withAction($name),
            'event' => $name === '*' ? [$this->listeners, $this->wildcards] : $this->listenersOf($name),
            'provider' => in_array($file = "{$this->fingerprint->root}/$name", $this->providers, true) ? $this->fingerprint->source($file)->withoutListeners() : null,
            default => null,
        });
    }

    /**
     * A package's defaults fill in at the depth where the files have nothing, so that depth is part of the answer.
     *
     * @return array<string, mixed>
     */
    private function setting(string $key): array
    {
        $value = $this->config;
        foreach (explode('.', $key) as $depth => $segment) {
            if (! is_array($value) || ! array_key_exists($segment, $value)) {
                return ['absent' => $depth, 'under' => is_array($value) ? [] : $value];
            }
            $value = $value[$segment];
        }

        return ['value' => $value];
    }

    /** @return list<mixed> */
    private function listenersOf(string $event): array
    {
        return [$this->listeners[$event] ?? [], array_filter($this->wildcards, static fn (int|string $pattern): bool => Str::is("$pattern", $event), ARRAY_FILTER_USE_KEY)];
    }

    /** A closure's or an object's code is in a file that the test depends on anyway. */
    private static function listener(mixed $listener): mixed
    {
        return match (true) {
            // Older versions keep each listener inside a closure of their own.
            $listener instanceof Closure => self::listener((new ReflectionFunction($listener))->getStaticVariables()['listener'] ?? 'closure'),
            is_array($listener) => array_map(self::listener(...), $listener),
            default => is_string($listener) ? $listener : get_debug_type($listener),
        };
    }

    /**
     * Discovered listeners come in the folder's order, which differs between checkouts.
     *
     * @param  array<mixed>  $listeners
     * @param  array<string, true>  $discovered
     * @return array<mixed>
     */
    private static function inStableOrder(array $listeners, array $discovered): array
    {
        $found = array_filter($listeners, static fn (mixed $listener): bool => is_string($listener) && isset($discovered[$listener]));
        $places = array_keys($found);
        sort($found);

        return array_replace($listeners, array_combine($places, $found));
    }
}
