<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

use Closure;
use Probe\Worker\Hook\Hooks;

/** Ends a fork by a quick exit if the test framework's script is about to exit with 0. PHP does not tell an exit code, so this asks the framework. */
final class GreenExit
{
    public static function install(Hooks $hooks, bool $isPest): void
    {
        if (! $isPest) {
            $hooks->around('PHPUnit\TextUI\Application', 'run', static function (Closure $original, array $arguments): mixed {
                $code = $original(...$arguments);
                self::exitsWith($code);

                return $code;
            }, required: false);

            return;
        }
        $code = null;
        $hooks->around('Pest\Kernel', 'handle', static function (Closure $original, array $arguments) use (&$code): mixed {
            return $code = $original(...$arguments);
        }, required: false);
        // A plugin may exit in here, and Pest then calls it again as PHP shuts down.
        $hooks->around('Pest\Kernel', 'terminate', static function (Closure $original) use (&$code): void {
            [$handled, $code] = [$code, null];
            $original();
            self::exitsWith($handled);
        }, required: false);
    }

    private static function exitsWith(mixed $code): void
    {
        if ($code === 0) {
            register_shutdown_function(QuickExit::withCode(...), 0);
        }
    }
}
