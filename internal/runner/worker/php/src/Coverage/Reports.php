<?php

declare(strict_types=1);

namespace Probe\Worker\Coverage;

use Closure;
use PHPUnit\Framework\TestSuite;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Protocol\Channel;
use RuntimeException;
use UnexpectedValueException;

/** Runs no test, hands the test framework the coverage of all forks as if it had, and lets it write its own reports. */
final class Reports
{
    /** @param array{pieces: string, clover?: string, html?: string} $request the file to read, and those to write */
    public static function install(Hooks $hooks, Session $session, Pieces $pieces, Channel $channel, array $request): void
    {
        foreach (['clover', 'html'] as $format) {
            if (isset($request[$format])) {
                $session->addArguments("--coverage-$format", $request[$format]);
            }
        }
        $restored = false;
        $hooks->around(TestSuite::class, 'run', static function (Closure $original, array $arguments) use ($session, $pieces, $channel, $request, &$restored): mixed {
            $result = $original(...$arguments);
            if (! $restored) {
                $restored = true;
                ini_set('memory_limit', '-1');
                try {
                    $pieces->restore($session->coverage(), self::read($request['pieces']));
                } catch (UnexpectedValueException $changed) {
                    $channel->unmeasured('changed', $changed->getMessage());
                    exit(2);
                }
            }

            return $result;
        });
        $session->afterReports(static function () use ($session, $channel): never {
            $report = $session->coverage()->getReport();
            $channel->answer(['covered' => $report->numberOfExecutedLines(), 'lines' => $report->numberOfExecutableLines()]);
            exit(0);
        });
    }

    /** @return iterable<array<string, mixed>> */
    private static function read(string $file): iterable
    {
        $stream = fopen($file, 'r') ?: throw new RuntimeException("cannot open $file");
        while (($line = fgets($stream)) !== false) {
            yield json_decode($line, true, flags: JSON_THROW_ON_ERROR);
        }
    }
}
