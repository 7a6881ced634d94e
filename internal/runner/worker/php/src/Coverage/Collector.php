<?php

declare(strict_types=1);

namespace Probe\Worker\Coverage;

use Closure;
use PHPUnit\Framework\TestSuite;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Protocol\Channel;
use Probe\Worker\Suite\Loader;

/** Sends each test file's coverage by itself, so that it counts only if that run of the file gives the verdict. */
final class Collector
{
    private const RUNNABLE = [TestSuite::class, 'PHPUnit\Runner\PhptTestCase', 'PHPUnit\Runner\Phpt\TestCase'];

    public static function install(Hooks $hooks, Session $session, Loader $loader, Pieces $pieces, Channel $channel): void
    {
        $session->skipReports();
        foreach (self::RUNNABLE as $class) {
            $hooks->around($class, 'run', static function (Closure $original, array $arguments, object $test) use ($session, $loader, $pieces, $channel): mixed {
                $result = $original(...$arguments);
                $file = $loader->fileOf($test);
                if ($file !== null) {
                    $channel->coverage($file, $pieces->take($session->coverage()));
                }

                return $result;
            });
        }
    }
}
