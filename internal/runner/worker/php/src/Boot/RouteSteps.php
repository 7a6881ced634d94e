<?php

declare(strict_types=1);

namespace Probe\Worker\Boot;

use Closure;
use Probe\Worker\Hook\Hooks;
use ReflectionFunction;

/**
 * Steps in around each loading of routes files. The router is given either a file, or, as in apps
 * that began before Laravel 5.4, a closure of the project's that requires some.
 */
final class RouteSteps
{
    private int $depth = 0;

    /**
     * @param  Closure(string, Closure(): void, object, ?ReflectionFunction): mixed  $handler
     *   takes the file, the way to run it, the router, and the closure if the file only holds that
     */
    public function __construct(Hooks $hooks, private readonly Fingerprint $fingerprint, Closure $handler)
    {
        $hooks->around('Illuminate\Routing\Router', 'loadRoutes', function (Closure $original, array $arguments, object $router) use ($handler): void {
            $closure = $arguments[0] instanceof Closure ? new ReflectionFunction($arguments[0]) : null;
            if ($closure !== null && ($this->depth > 0 || ! $this->requiresFiles($closure))) {
                $original(...$arguments);

                return;
            }
            $this->depth++;
            try {
                $handler((string) ($closure?->getFileName() ?? $arguments[0]), static fn (): mixed => $original(...$arguments), $router, $closure);
            } finally {
                $this->depth--;
            }
        }, required: false);
    }

    private function requiresFiles(ReflectionFunction $closure): bool
    {
        $file = (string) $closure->getFileName();

        return $this->fingerprint->isOwn($file) && $this->fingerprint->source($file)->includesOn((int) $closure->getStartLine(), (int) $closure->getEndLine());
    }
}
