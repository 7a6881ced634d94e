<?php

declare(strict_types=1);

namespace Probe\Worker\Laravel;

use Closure;
use Illuminate\Contracts\Http\Kernel as HttpKernel;
use Illuminate\Foundation\Application;
use Illuminate\Routing\MiddlewareNameResolver;
use Illuminate\Routing\Route;
use Illuminate\Routing\Router;
use Illuminate\Support\Arr;
use Probe\Worker\Events\Detail;
use Probe\Worker\Protocol\Channel;
use Probe\Worker\Suite\Loader;
use Probe\Worker\Suite\Paths;
use ReflectionFunction;
use Throwable;

/** Boots the app under the test environment and reports what its router serves. */
final class Routes
{
    public static function install(Loader $loader, Paths $paths, Channel $channel, ConfinedBoot $boot): void
    {
        $loader->beforeLoading[] = static function () use ($paths, $channel, $boot): never {
            try {
                $app = $boot->app();
                // To list a route's middleware, Laravel builds its controller.
                $boot->confineUntilExit();
                $channel->answer(self::read($app, $paths));
            } catch (Throwable $error) {
                $channel->problem(Detail::of($error));
            }
            exit(0);
        };
    }

    /** @return list<array<string, mixed>> */
    private static function read(Application $app, Paths $paths): array
    {
        // The HTTP kernel gives the router its middleware groups and aliases.
        $app->make(HttpKernel::class);
        $router = $app->make('router');

        return array_values(array_map(static fn (Route $route): array => self::describe($route, $router, $paths), $router->getRoutes()->getRoutes()));
    }

    /** @return array{name: string, uri: string, classes: list<string>, file: string, view: string} */
    public static function describe(Route $route, Router $router, Paths $paths): array
    {
        $action = $route->getAction('uses');
        try {
            $middleware = $router->gatherRouteMiddleware($route);
        } catch (Throwable) {
            // Gathering builds the controller, which may need a request.
            $middleware = Arr::flatten(array_map(
                static fn (mixed $name): mixed => MiddlewareNameResolver::resolve($name, $router->getMiddleware(), $router->getMiddlewareGroups()),
                $route->middleware(),
            ));
        }
        $classes = array_map(
            static fn (string $name): string => ltrim(substr($name, 0, strcspn($name, '@:')), '\\'),
            array_filter([$action, ...$middleware], is_string(...)),
        );

        return [
            'name' => (string) $route->getName(),
            'uri' => $route->uri(),
            'classes' => array_values($classes),
            'file' => $action instanceof Closure ? $paths->relative((string) (new ReflectionFunction($action))->getFileName()) : '',
            'view' => is_string($route->defaults['view'] ?? null) ? $route->defaults['view'] : '',
        ];
    }
}
