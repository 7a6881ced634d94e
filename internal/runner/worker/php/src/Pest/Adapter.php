<?php

declare(strict_types=1);

namespace Probe\Worker\Pest;

use Closure;
use Pest\Plugins\Environment;
use Probe\Worker\Events\Detail;
use Probe\Worker\Events\Reporter;
use Probe\Worker\Hook\Hooks;

/** Keeps Pest from sharing state between forks, and from turning a fault into a picture of it. */
final class Adapter
{
    public static function install(Hooks $hooks, Reporter $reporter): void
    {
        // Pest notes ->only() in a lock file, which would silently empty every other fork's suite.
        $only = 'Pest\Plugins\Only';
        $hooks->around($only, 'isEnabled', static fn (): bool => false);
        $hooks->around($only, 'terminate', static function (): void {});
        $hooks->around($only, 'enable', static function (Closure $original, array $arguments) use ($reporter): void {
            // Under --ci, Pest writes no lock and runs every test.
            if (Environment::name() === Environment::CI) {
                $original(...$arguments);

                return;
            }
            $detail = Detail::of(new \LogicException('->only() makes Pest leave out every other test. Remove it, or use --filter.'));
            $reporter->problem($detail->withType(''));
        });

        self::turnOffImpactAnalysis($hooks);

        // The browser plugin empties its folder as Pest starts, which would remove the other forks' screenshots.
        $hooks->around('Pest\Browser\Support\Screenshot', 'cleanup', static function (): void {});

        $hooks->around('Pest\Panic', 'with', static function (Closure $original, array $arguments) use ($reporter): never {
            if ($reporter->isLoading()) {
                throw $arguments[0];
            }
            $reporter->problem(Detail::of($arguments[0]));
            exit(1);
        });
    }

    /**
     * Pest's test impact analysis replays old passes, restarts PHP without these hooks, and has each fork
     * rewrite its graph. Even under --no-tia it stores results as it ends.
     */
    private static function turnOffImpactAnalysis(Hooks $hooks): void
    {
        $plugin = 'Pest\Plugins\Tia';
        $hooks->around($plugin, 'isEnabledForRun', static fn (): bool => false);
        $hooks->around($plugin, 'handleArguments', static fn (Closure $original, array $arguments): array => array_values(array_diff($arguments[0], ['--no-tia'])));
        $hooks->around($plugin, 'addOutput', static fn (Closure $original, array $arguments): int => $arguments[0]);
        $hooks->around($plugin, 'terminate', static function (): void {});
    }
}
