<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use Closure;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Protocol\Setup;
use Probe\Worker\Protocol\Slot;

/** Gives the slot's database to a test that PHPUnit runs in a process of its own, by adding a line to that process's script. */
final class IsolatedTests
{
    /** The script declares this once it has loaded Composer's autoloader, and before it loads anything else. */
    private const ANCHOR = 'function __phpunit_run_isolated_test';

    public static function install(Hooks $hooks, Setup $setup, Slot $slot, string $call): void
    {
        $hooks->around('SebastianBergmann\Template\Template', 'render', static function (Closure $original) use ($setup, $slot, $call): string {
            $settings = [$setup->root, $setup->vendor, $slot->withoutVariables(), $call];
            $line = sprintf('(require %s)(%s); ', var_export(dirname(__DIR__, 2).'/isolated.php', true), var_export(base64_encode(serialize($settings)), true));
            $at = strpos($script = $original(), self::ANCHOR);

            return $at === false ? $script : substr_replace($script, $line, $at, 0);
        }, required: false);
    }

    /** Runs in the test's process. */
    public static function enter(string $settings): void
    {
        [$root, $vendor, $slot, $call] = unserialize(base64_decode($settings), ['allowed_classes' => [Slot::class]]);
        $databases = Databases::of($root, $slot, $call, underAFork: true);
        $hooks = new Hooks(require "$vendor/autoload.php", $slot);
        TestDatabases::install($hooks, $databases, $slot, $vendor);
    }
}
