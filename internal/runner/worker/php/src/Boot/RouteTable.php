<?php

declare(strict_types=1);

namespace Probe\Worker\Boot;

use Illuminate\Routing\Route;
use Illuminate\Routing\RouteCollection;
use Symfony\Component\Routing\CompiledRoute;
use Throwable;

/** The routes as boot left them, which a test may go on to change. */
final class RouteTable
{
    /** What a route only caches, or holds for one request. */
    private const TRANSIENT = ['router' => 0, 'container' => 0, 'compiled' => 0, 'controller' => 0, 'parameters' => 0, 'originalParameters' => 0, 'parameterNames' => 0, 'computedMiddleware' => 0];

    /** @var array<int, Route> */
    private array $routes = [];

    /** @var array<int, string> */
    private array $hashes = [];

    /** @var array<string, array<string, int>> */
    private array $byMethod = [];

    /** @var array<string, int> */
    private array $byName;

    /** @var array<string, int> */
    private array $byAction;

    /** @var array<string, array<string, array<int, int>>> by method and first segment, each route under its rank */
    private array $bySegment = [];

    /** @param RouteCollection $collection or another kind, for which this may throw */
    public function __construct(object $collection, private readonly Fingerprint $fingerprint)
    {
        $ids = [];
        $number = function (Route $route) use (&$ids): int {
            if (! isset($ids[spl_object_id($route)])) {
                $this->hashes[] = $this->fingerprint->of([$route::class, array_diff_key((fn (): array => get_object_vars($this))->call($route), self::TRANSIENT)]);
                $this->routes[] = clone $route;
            }

            return $ids[spl_object_id($route)] ??= count($this->routes) - 1;
        };
        array_map($number, $collection->getRoutes());
        foreach ($collection->getRoutesByMethod() as $method => $routes) {
            $this->byMethod[$method] = array_map($number, $routes);
        }
        $this->byName = array_map($number, $collection->getRoutesByName());
        $this->byAction = array_map($number, (fn (): array => $this->actionList)->call($collection));
    }

    /** @return list<mixed> */
    public function all(): array
    {
        return [$this->hashes, $this->byMethod, $this->byName, $this->byAction];
    }

    public function named(string $name): ?string
    {
        return $this->hashes[$this->byName[$name] ?? -1] ?? null;
    }

    public function withAction(string $action): ?string
    {
        return $this->hashes[$this->byAction[$action] ?? -1] ?? null;
    }

    /** @return list<mixed>|null as much of a named route as goes into its URL */
    public function address(string $name): ?array
    {
        $route = $this->routes[$this->byName[$name] ?? -1] ?? null;

        return $route === null ? null : [$route::class, $route->uri(), $route->getDomain(), $route->httpOnly(), $route->httpsOnly(), $route->bindingFields(), $route->defaults];
    }

    /**
     * Every route that could take a request, in order, since a test may replace the first. Without
     * one for its method, the others decide between "not found" and "not allowed".
     *
     * @return array<mixed>
     */
    public function matching(string $method, string $host, string $path): array
    {
        $path = rawurldecode(rtrim($path, '/') ?: '/');
        $found = $this->matchingFor($method, $host, $path);
        $certain = array_filter($found, fn (int $id): bool => ! $this->routes[$id]->httpOnly() && ! $this->routes[$id]->httpsOnly());
        foreach ($certain === [] ? array_keys($this->byMethod) : [] as $other) {
            array_push($found, ...$this->matchingFor($other, $host, $path));
        }

        return array_map(fn (int $id): string => $this->hashes[$id], $found);
    }

    /** @return list<string> the routes whose pattern does not compile, which fails any request that passes them */
    public function broken(): array
    {
        return array_values(array_map(static fn (Route $route): string => $route->uri(), array_filter($this->routes, static fn (Route $route): bool => self::fits($route, '', '') === null)));
    }

    /** @return list<int> */
    private function matchingFor(string $method, string $host, string $path): array
    {
        if (! isset($this->bySegment[$method])) {
            $this->bySegment[$method] = [];
            foreach (array_values($this->byMethod[$method] ?? []) as $rank => $id) {
                $segment = explode('/', $this->routes[$id]->uri())[0];
                $this->bySegment[$method][str_contains($segment, '{') ? '{' : $segment][$rank] = $id;
            }
        }
        $candidates = ($this->bySegment[$method][explode('/', $path)[1] ?? ''] ?? []) + ($this->bySegment[$method]['{'] ?? []);
        ksort($candidates);

        return array_values(array_filter($candidates, fn (int $id): bool => self::fits($this->routes[$id], $host, $path) !== false));
    }

    /** Null if the route's pattern does not compile. */
    private static function fits(Route $route, string $host, string $path): ?bool
    {
        set_error_handler(static fn (int $level, string $message): never => throw new \ErrorException($message), E_WARNING);
        try {
            $compiled = (fn (): CompiledRoute => $this->compileRoute())->call($route);
            $onHost = $compiled->getHostRegex() === null || preg_match($compiled->getHostRegex(), $host);

            return preg_match($compiled->getRegex(), $path) && $onHost;
        } catch (Throwable) {
            return null;
        } finally {
            restore_error_handler();
        }
    }
}
