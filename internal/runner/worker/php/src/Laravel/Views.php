<?php

declare(strict_types=1);

namespace Probe\Worker\Laravel;

use Closure;
use Illuminate\View\Compilers\Compiler;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Prepared\Inputs;
use Probe\Worker\Process\ScriptCache;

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

    /**
     * Opcache does not keep a file that the job itself has written, so PHP would compile a new view again for each use. Once a
     * second test needs one, this dates it just after its source, by which Blade still takes it for fresh. A fork server would
     * have to start again for such a script, so this is not for its forks.
     */
    public static function shareNewOnes(Hooks $hooks, ScriptCache $cache): void
    {
        [$folder, $seen, $began] = [getenv('VIEW_COMPILED_PATH').'/', [], time()];
        $hooks->around(Compiler::class, 'isExpired', static function (Closure $original, array $arguments, Compiler $compiler) use ($cache, $folder, $began, &$seen): bool {
            if ($original(...$arguments)) {
                return true;
            }
            $compiled = $compiler->getCompiledPath($arguments[0]);
            if (! isset($seen[$compiled]) && str_starts_with($compiled, $folder)) {
                $seen[$compiled] = true;
                $date = is_file($arguments[0]) ? (int) filemtime($arguments[0]) + 1 : $began;
                if ($date < $began && filemtime($compiled) >= $began) {
                    $cache->backdate($compiled, $date);
                }
            }

            return false;
        });
    }
}
