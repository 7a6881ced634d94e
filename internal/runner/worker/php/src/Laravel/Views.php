<?php

declare(strict_types=1);

namespace Probe\Worker\Laravel;

use Closure;
use Illuminate\View\Compilers\Compiler;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Prepared\Inputs;

/** Keeps compiled views in the slot's own folder, and lets content decide when one is out of date. Blade trusts mtimes. */
final class Views
{
    public static function install(Hooks $hooks, Inputs $inputs): void
    {
        $folder = (string) getenv('VIEW_COMPILED_PATH');
        $hooks->around('Illuminate\Foundation\Bootstrap\RegisterProviders', 'bootstrap', static function (Closure $original, array $arguments) use ($folder): void {
            $arguments[0]['config']->set('view.compiled', $folder);
            $original(...$arguments);
        });

        LivewireComponents::install($hooks, $folder);

        $compiledFrom = [];
        $hooks->around(Compiler::class, 'isExpired', static function (Closure $original, array $arguments, Compiler $compiler) use ($inputs, $folder, &$compiledFrom): bool {
            $compiled = $compiler->getCompiledPath($arguments[0]);
            $note = "$folder/".hash('xxh128', $compiled).'.source';
            $source = $inputs->file($arguments[0]);
            $compiledFrom[$note] ??= is_file($note) ? file_get_contents($note) : '';
            if ($compiledFrom[$note] !== $source && is_dir($folder)) {
                if (is_file($compiled)) {
                    unlink($compiled);
                }
                file_put_contents($note, $compiledFrom[$note] = $source);
            }

            return $original(...$arguments);
        });
    }
}
