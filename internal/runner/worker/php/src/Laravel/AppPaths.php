<?php

declare(strict_types=1);

namespace Probe\Worker\Laravel;

use Closure;
use Probe\Worker\Hook\Hooks;
use WeakMap;

/**
 * Has `base_path()`, `database_path()` and `storage_path()` lead to the slot's own file or folder, where it has one.
 * Config files still get the project's paths, so that their results are the same in every slot.
 */
final class AppPaths
{
    /** @var list<Closure(string): ?string> each gives the slot's own path in place of the project's, or null */
    public array $moves = [];

    /** @var WeakMap<object, true> the apps that have loaded their configuration */
    private WeakMap $configured;

    public function __construct(Hooks $hooks)
    {
        $this->configured = new WeakMap;
        $hooks->around('Illuminate\Foundation\Bootstrap\RegisterProviders', 'bootstrap', function (Closure $original, array $arguments): void {
            $this->configured[$arguments[0]] = true;
            $original(...$arguments);
        });
        foreach (['basePath', 'databasePath', 'storagePath'] as $method) {
            $hooks->around('Illuminate\Foundation\Application', $method, $this->path(...), required: false);
        }
    }

    /** @param list<mixed> $arguments */
    private function path(Closure $original, array $arguments, object $app): mixed
    {
        $path = $original(...$arguments);
        if (! is_string($path) || ! isset($this->configured[$app])) {
            return $path;
        }
        foreach ($this->moves as $move) {
            $path = $move($path) ?? $path;
        }

        return $path;
    }
}
