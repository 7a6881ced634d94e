<?php

declare(strict_types=1);

namespace Probe\Worker\Laravel;

use Closure;
use Livewire\Compiler\CacheManager;
use Probe\Worker\Hook\Hooks;

/** Does for the components that Livewire 4 compiles what Views does for Blade: they are the slot's own, and content decides when one is out of date. */
final class LivewireComponents
{
    /** The cache's methods that name what a component is compiled to. */
    private const OUTPUTS = ['getClassPath', 'getViewPath', 'getScriptPath', 'getStylePath', 'getGlobalStylePath', 'getPlaceholderPath'];

    /** @param string $folder that of the slot's compiled views */
    public static function install(Hooks $hooks, string $folder): void
    {
        $hooks->around('Illuminate\Foundation\Bootstrap\RegisterProviders', 'bootstrap', static function (Closure $original, array $arguments) use ($folder): void {
            $arguments[0]->afterResolving('livewire.compiler', static function (object $compiler) use ($folder): void {
                if (isset($compiler->cacheManager->cacheDirectory) && ! str_starts_with($compiler->cacheManager->cacheDirectory, "$folder/")) {
                    $compiler->cacheManager->cacheDirectory = "$folder/livewire";
                }
            });
            $original(...$arguments);
        });
        $hooks->around(CacheManager::class, 'hasBeenCompiled', static function (Closure $original, array $arguments, CacheManager $cache) use ($folder): bool {
            $note = "$folder/".hash('xxh128', $cache->getClassPath($arguments[0])).'.source';
            $source = self::content($arguments[0]);
            if (is_dir($folder) && (! is_file($note) || file_get_contents($note) !== $source)) {
                self::forget($cache, $arguments[0]);
                file_put_contents($note, $source);
            }

            return $original(...$arguments);
        }, required: false);
    }

    /** A component is one file, or a folder of them. The recorder sees these reads, also when another test has done the compiling. */
    private static function content(string $component): string
    {
        $files = is_dir($component) ? array_map(static fn (string $name): string => "$component/$name", scandir($component)) : [$component];

        return implode("\n", array_map(static fn (string $file): string => $file.' '.hash_file('xxh128', $file), array_filter($files, is_file(...))));
    }

    private static function forget(object $cache, string $component): void
    {
        foreach (self::OUTPUTS as $method) {
            if (method_exists($cache, $method) && is_file($cache->$method($component))) {
                unlink($cache->$method($component));
            }
        }
    }
}
