<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared;

use Illuminate\Routing\Route;
use Probe\Worker\Hook\Hooks;
use Symfony\Component\Routing\CompiledRoute;

/**
 * Laravel turns each route that it tries into a regular expression, anew in every boot. This keeps
 * the expressions for a fork. They cannot be changed, so routes of different boots may share one.
 */
final class CompiledRoutes
{
    /** @var array<string, CompiledRoute>|null by all that compiling reads; null while this is switched off */
    private static ?array $compiled = null;

    public static function install(Hooks $hooks): void
    {
        self::$compiled = [];
        $hooks->replaceShared(Route::class, '/\$this->toSymfonyRoute\(\)->compile\(\)/', '\\\\'.addslashes(self::class).'::of($this)');
    }

    public static function of(Route $route): CompiledRoute
    {
        // A subclass may build its Symfony route from anything.
        if (self::$compiled === null || $route::class !== Route::class) {
            return $route->toSymfonyRoute()->compile();
        }

        return self::$compiled[serialize([$route->uri(), $route->getDomain(), $route->wheres])] ??= $route->toSymfonyRoute()->compile();
    }
}
