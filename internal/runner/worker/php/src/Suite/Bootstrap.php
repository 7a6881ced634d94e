<?php

declare(strict_types=1);

namespace Probe\Worker\Suite;

use Closure;
use PHPUnit\TextUI\Configuration\Registry;
use Probe\Worker\Events\Detail;
use Probe\Worker\Events\Reporter;
use Probe\Worker\Hook\Hooks;
use Throwable;

/** The test framework's start, up to and including the project's bootstrap script. */
final class Bootstrap
{
    /** @param Closure $before called when the test framework has read its configuration, before the bootstrap */
    public static function install(Hooks $hooks, Reporter $reporter, string $script, int $major, Closure $before): void
    {
        // preload() would require the files of hooked classes before their hooks are served.
        $hooks->around('PHPUnit\TextUI\Application', 'preload', static function (): void {}, required: false);

        // PHPUnit reports a broken bootstrap without its file and line, so it is loaded here first.
        if ($major < 10) {
            $hooks->around('PHPUnit\TextUI\Command', 'handleBootstrap', static function (Closure $original, array $arguments) use ($reporter, $script, $before): void {
                $before();
                self::load($reporter, $script, $arguments[0], \PHPUnit\Util\FileLoader::checkAndLoad(...));
                $original(...$arguments);
            });
            self::hideFromIsolatedTests($script);

            return;
        }
        $hooks->around('PHPUnit\TextUI\Configuration\PhpHandler', 'handle', static function (Closure $original, array $arguments) use ($reporter, $script, $before): void {
            $original(...$arguments);
            $before();
            $configuration = Registry::get();
            self::load($reporter, $script, $configuration->hasBootstrap() ? $configuration->bootstrap() : '', static function (): void {
                include_once func_get_arg(0);
            });
        });
    }

    private static function load(Reporter $reporter, string $script, string $file, Closure $include): void
    {
        self::hideFromIsolatedTests($script);
        if (! is_readable($file)) {
            return;
        }
        $reporter->channel->bootstrapping();
        try {
            $include($file);
        } catch (Throwable $error) {
            $reporter->problem(Detail::of($error));
            exit(2);
        }
        $reporter->channel->bootstrapped();
    }

    /** An isolated test includes every file but the first again, and the test framework's script is not the first here. */
    private static function hideFromIsolatedTests(string $script): void
    {
        $GLOBALS['__PHPUNIT_ISOLATION_EXCLUDE_LIST'] = [
            ...$GLOBALS['__PHPUNIT_ISOLATION_EXCLUDE_LIST'] ?? [],
            (string) realpath($script),
            ...(preg_grep('#/(phpunit|pest)$#', get_included_files()) ?: []),
        ];
    }
}
