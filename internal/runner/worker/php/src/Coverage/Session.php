<?php

declare(strict_types=1);

namespace Probe\Worker\Coverage;

use Closure;
use PHPUnit\Framework\TestSuite;
use PHPUnit\Runner\CodeCoverage as RunnerCoverage;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Protocol\Channel;
use SebastianBergmann\CodeCoverage\CodeCoverage;
use SebastianBergmann\CodeCoverage\Report\PHP;

/** Has the runner set up coverage as its configuration says, and gives access to the result of that. */
final class Session
{
    private ?CodeCoverage $coverage = null;

    /** @param string $kept a folder that outlives the fork */
    public function __construct(
        private readonly Hooks $hooks,
        private readonly Channel $channel,
        private readonly int $major,
        private readonly string $scratch,
        private readonly string $kept,
    ) {
        Driver::exportMode();
        // Asking for a report is what switches coverage on. This one is never written.
        $this->addArguments('--coverage-php', "$scratch/coverage.php");
        $this->keepAnalysis();
        if ($major < 10) {
            $hooks->around(TestSuite::class, 'run', function (Closure $original, array $arguments): mixed {
                $this->coverage ??= $arguments[0]->getCodeCoverage() ?? $this->refuse('source');

                return $original(...$arguments);
            });

            return;
        }
        $hooks->around(RunnerCoverage::class, 'init', function (Closure $original, array $arguments, RunnerCoverage $runner): mixed {
            $status = $original(...$arguments);
            $this->coverage = $runner->isActive() ? $runner->codeCoverage() : $this->refuse($arguments[1]->get()->isEmpty() ? 'source' : 'driver');

            return $status;
        });
    }

    /** It exists from the moment that the first suite runs. */
    public function coverage(): CodeCoverage
    {
        return $this->coverage;
    }

    public function addArguments(string ...$arguments): void
    {
        $GLOBALS['argv'] = $_SERVER['argv'] = [...$_SERVER['argv'], ...$arguments];
        $GLOBALS['argc'] = $_SERVER['argc'] = count($_SERVER['argv']);
    }

    public function skipReports(): void
    {
        $this->major < 10
            ? $this->hooks->around(PHP::class, 'process', static fn (): string => '')
            : $this->hooks->around(RunnerCoverage::class, 'generateReports', static function (): void {});
    }

    /** Calls $then once the runner has written the Clover and HTML reports that it was asked for. */
    public function afterReports(Closure $then): void
    {
        if ($this->major < 10) {
            $this->hooks->around(PHP::class, 'process', $then);

            return;
        }
        $this->hooks->around(PHP::class, 'process', static fn (): string => '', required: false);
        $this->hooks->around('SebastianBergmann\CodeCoverage\Serialization\Serializer', 'serialize', static function (): void {}, required: false);
        $this->hooks->around(RunnerCoverage::class, 'generateReports', static function (Closure $original, array $arguments) use ($then): void {
            $original(...$arguments);
            $then();
        });
    }

    /** Each fork would otherwise parse all of the source again. The library keys this cache by content. */
    private function keepAnalysis(): void
    {
        is_dir($this->kept) || mkdir($this->kept);
        if ($this->major < 10) {
            $this->addArguments('--coverage-cache', $this->kept);
        } elseif (mkdir("$this->scratch/phpunit")) {
            symlink($this->kept, "$this->scratch/phpunit/code-coverage");
        }
    }

    /** @param 'source'|'driver' $lack */
    private function refuse(string $lack): never
    {
        $this->channel->unmeasured($lack);
        exit(2);
    }
}
