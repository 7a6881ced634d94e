<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared;

use Closure;
use Illuminate\Contracts\Config\Repository;
use Illuminate\Contracts\Foundation\Application;
use Probe\Worker\Boot\ConfigFiles;
use Probe\Worker\Hook\Hooks;
use UnitEnum;

/**
 * Keeps what each config file returned. Laravel still believes the configuration uncached, so it
 * reads `.env` and merges packages' defaults as usual.
 */
final class Config
{
    private const PATHS = ['basePath', 'path', 'configPath', 'databasePath', 'langPath', 'publicPath', 'resourcePath', 'storagePath'];

    private readonly Replays $replays;

    /** @var list<mixed> the paths of the app that is loading its configuration */
    private array $paths = [];

    /** @var Repository */
    private object $repository;

    /** @var array<string, array{mixed, mixed}> for each of the loader's own steps, its inputs and its result */
    private array $kept = [];

    public function __construct(Hooks $hooks, private readonly State $state)
    {
        $this->replays = new Replays($state, 'config');
        $hooks->around(ConfigFiles::LOADER, 'loadConfigurationFiles', $this->begin(...), required: false);
        $hooks->around(ConfigFiles::LOADER, 'getBaseConfiguration', $this->keep('defaults', fn (): array => [$this->replays->variables(), $this->paths]), required: false);
        $hooks->around(ConfigFiles::LOADER, 'getConfigurationFiles', $this->keep('files', fn (Application $app): array => $state->inputs->listing($app->configPath())), required: false);
        new ConfigFiles($hooks, $this->load(...));
    }

    /** @param list<mixed> $arguments */
    private function begin(Closure $original, array $arguments, object $loader): void
    {
        [$app, $repository] = $arguments;
        $this->repository = $repository;
        if ($loader::class !== ConfigFiles::LOADER) {
            $this->state->refuse('config', 'the app has its own loader, '.$loader::class);
        }
        $this->paths = array_map(static fn (string $path): mixed => method_exists($app, $path) ? $app->$path() : null, self::PATHS);
        $this->replays->begin($repository);
        $original(...$arguments);
    }

    /** Returns a handler that runs a step of the loader again only when its inputs have changed. */
    private function keep(string $step, Closure $inputs): Closure
    {
        return function (Closure $original, array $arguments, object $loader) use ($step, $inputs): mixed {
            $now = $inputs(...$arguments);
            if ($loader::class !== ConfigFiles::LOADER || ($this->kept[$step][0] ?? null) !== $now) {
                $this->kept[$step] = [$now, $original(...$arguments)];
            }

            return $this->kept[$step][1];
        };
    }

    /** @return array{mixed, array<string, mixed>} */
    private function load(string $file, Closure $require): array
    {
        $name = $this->state->fingerprint->paths->shorten($file);
        $before = $this->repository->all();
        $objection = fn (array $result): ?string => $this->repository->all() === $before ? self::liveValue($name, $result) : "$name sets other config keys";

        return $this->replays->load($file, $file, $this->paths, $require, $objection)[0];
    }

    /**
     * An object would be shared by every later test.
     *
     * @param  array<mixed>  $values
     */
    private static function liveValue(string $file, array $values): ?string
    {
        $found = null;
        array_walk_recursive($values, static function (mixed $value, int|string $key) use ($file, &$found): void {
            if ((is_object($value) && ! $value instanceof UnitEnum) || is_resource($value)) {
                $found ??= "$file gives $key a ".get_debug_type($value);
            }
        });

        return $found;
    }
}
