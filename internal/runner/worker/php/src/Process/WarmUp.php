<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

use Composer\Autoload\ClassLoader;
use Throwable;

/**
 * Fills the shared cache by loading classes, without the test framework, the bootstrap or the app.
 * No call has asked for this, and the checkout may be of any branch, so no statement of the project's may run.
 * opcache_compile_file() would do for any script, but compiles one differently from an include.
 */
final class WarmUp
{
    /** Returns Composer's autoloader without the scripts of `autoload.files`, and for no class of the project whose file does more than declare it. */
    public static function autoloader(string $vendor): ClassLoader
    {
        $files = "$vendor/composer/autoload_files.php";
        // Composer passes over the scripts that are named here.
        $GLOBALS['__composer_autoload_files'] = is_file($files) ? require $files : [];
        /** @var ClassLoader $composer */
        $composer = require "$vendor/autoload.php";
        $packages = realpath($vendor).'/';
        spl_autoload_unregister([$composer, 'loadClass']);
        spl_autoload_register(static function (string $class) use ($composer, $packages): void {
            $file = $composer->findFile($class);
            if ($file !== false && (str_starts_with((string) realpath($file), $packages) || Declarations::areAllOf((string) file_get_contents($file)))) {
                $composer->loadClass($class);
            }
        });

        return $composer;
    }

    /** @param list<string> $scripts those that hold no class of their own name are passed over */
    public static function load(ClassLoader $composer, array $scripts): void
    {
        $level = error_reporting(0);
        foreach ($scripts as $script) {
            if (! preg_match('/^namespace ([\w\\\\]+);/m', (string) file_get_contents($script), $match)) {
                continue;
            }
            $class = $match[1].'\\'.basename($script, '.php');
            try {
                if (realpath((string) $composer->findFile($class)) === $script) {
                    class_exists($class);
                }
            } catch (Throwable) {
                // The test that needs the class will report it.
            }
        }
        error_reporting($level);
    }

    /**
     * Compiles scripts of any kind in a spare child, where what they declare is in nobody's way.
     *
     * @param  list<string>  $scripts
     */
    public static function compile(array $scripts): void
    {
        if ($scripts === [] || ! ScriptCache::isOn()) {
            return;
        }
        $pid = pcntl_fork();
        if ($pid === 0) {
            error_reporting(0);
            foreach ($scripts as $script) {
                try {
                    if (! opcache_is_script_cached($script)) {
                        opcache_compile_file($script);
                    }
                } catch (Throwable) {
                    // The code that needs the script will report it.
                }
            }
            posix_kill((int) getmypid(), SIGKILL);
        }
        if ($pid > 0) {
            pcntl_waitpid($pid, $status);
        }
    }
}
