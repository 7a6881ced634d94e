<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared;

use Closure;
use Illuminate\Container\Container;
use Illuminate\Foundation\Application;
use Illuminate\Routing\ResourceRegistrar;
use Illuminate\Routing\Route;
use Illuminate\Routing\RouteCollection;
use Illuminate\Routing\Router;
use Probe\Worker\Boot\RouteSteps;
use Probe\Worker\Hook\Hooks;
use ReflectionFunction;
use UnitEnum;

/**
 * Keeps what each routes file added to the router, and gives later boots fresh copies under the
 * same keys. The collection stays Laravel's ordinary one, so routes match in the same order and a
 * test can redefine them, which is not so with `route:cache`.
 */
final class RouteFiles
{
    private readonly Replays $replays;

    private int $loads = 0;

    public function __construct(Hooks $hooks, private readonly State $state)
    {
        $this->replays = new Replays($state, 'routes');
        new RouteSteps($hooks, $state->fingerprint, $this->register(...));
    }

    private function register(string $file, Closure $original, object $router, ?ReflectionFunction $closure): void
    {
        $load = ++$this->loads;
        $app = Container::getInstance();
        if ($router::class !== Router::class || $router->getRoutes()::class !== RouteCollection::class || ! $app instanceof Application || ! $app->bound('config') || $app->bound(ResourceRegistrar::class)) {
            $this->state->refuse('routes', 'the app has its own router');
            $original();

            return;
        }

        $before = self::tables($router);
        $given = [
            self::keys($before), $router->getGroupStack(), $router->getPatterns(), self::resourceNaming(), $app['env'], $app->runningInConsole(),
            array_keys($app->getBindings()), $closure?->getStaticVariables(), $closure?->getClosureThis(),
        ];
        $run = static function () use ($original, $router, $before): array {
            $original();

            return self::copy(self::changes($before, self::tables($router)));
        };
        // A file that loads others as groups runs each time; those are kept by themselves.
        $objection = fn (array $added): ?string => $load === $this->loads ? $this->liveValue($file, $added) : '';
        $this->replays->begin($app['config']);
        [$added, $replayed] = $this->replays->load($file, $file.$closure?->getStartLine().json_encode($router->getGroupStack()), $given, $run, $objection);
        if ($replayed) {
            self::restore($router, $before, $added, $app);
        }
    }

    /** @return array<string, array<mixed>> the collection's lookup tables, whichever this Laravel has */
    private static function tables(Router $router): array
    {
        return (fn (): array => array_filter(get_object_vars($this), is_array(...)))->call($router->getRoutes());
    }

    /** @return list<mixed> */
    private static function resourceNaming(): array
    {
        return Closure::bind(static fn (): array => [ResourceRegistrar::$parameterMap, ResourceRegistrar::$singularParameters, ResourceRegistrar::$verbs], null, ResourceRegistrar::class)();
    }

    /**
     * @param  array<mixed>  $tables
     * @return array<mixed>
     */
    private static function keys(array $tables): array
    {
        return is_array(reset($tables)) ? array_map(self::keys(...), $tables) : array_keys($tables);
    }

    /**
     * @param  array<mixed>  $before
     * @param  array<mixed>  $after
     * @return array<mixed>
     */
    private static function changes(array $before, array $after): array
    {
        $changes = [];
        foreach ($after as $key => $value) {
            if (($before[$key] ?? null) !== $value) {
                $changes[$key] = is_array($value) ? self::changes($before[$key] ?? [], $value) : $value;
            }
        }

        return $changes;
    }

    /**
     * Copies each route once, however many tables hold it.
     *
     * @param  array<mixed>  $tables
     * @param  array<int, Route>  $copies
     * @return array<mixed>
     */
    private static function copy(array $tables, array &$copies = []): array
    {
        foreach ($tables as $key => $value) {
            $tables[$key] = $value instanceof Route ? ($copies[spl_object_id($value)] ??= clone $value) : self::copy($value, $copies);
        }

        return $tables;
    }

    /**
     * @param  array<string, array<mixed>>  $before
     * @param  array<string, array<mixed>>  $added
     */
    private static function restore(Router $router, array $before, array $added, Container $app): void
    {
        $copies = [];
        $tables = array_replace_recursive($before, self::copy($added, $copies));
        foreach ($copies as $route) {
            $route->setRouter($router)->setContainer($app);
        }
        (function () use ($tables): void {
            foreach ($tables as $name => $table) {
                $this->$name = $table;
            }
        })->call($router->getRoutes());
    }

    /**
     * An object, or what a closure keeps between calls, would be shared by every later test.
     *
     * @param  array<mixed>  $added
     */
    private function liveValue(string $file, array $added): ?string
    {
        $found = null;
        array_walk_recursive($added, function (Route $route) use ($file, &$found): void {
            if ($found === null && $this->isLive([$route->getAction(), $route->defaults])) {
                $found = $this->state->fingerprint->paths->shorten($file)." gives the route {$route->uri()} an object, or a closure that keeps state";
            }
        });

        return $found;
    }

    private function isLive(mixed $value): bool
    {
        if (! $value instanceof Closure) {
            return is_array($value) ? array_filter($value, $this->isLive(...)) !== [] : is_object($value) && ! $value instanceof UnitEnum;
        }
        $function = new ReflectionFunction($value);
        $code = $this->state->fingerprint->source((string) $function->getFileName())->lines((int) $function->getStartLine(), (int) $function->getEndLine());

        return preg_match('/\$this\b|(?<!&)& \$|\bstatic \$/', $code) || $this->isLive($function->getStaticVariables());
    }
}
