<?php

declare(strict_types=1);

namespace Probe\Worker\Coverage;

use Closure;
use LogicException;
use PHPUnit\Framework\TestSuite;
use PHPUnit\Runner\CodeCoverage as FrameworkCoverage;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Protocol\Channel;
use SebastianBergmann\CodeCoverage\CodeCoverage;

/** Has the test framework set up coverage as its configuration says, and gives access to the result of that. */
final class Session
{
    private const PHP_REPORT = 'SebastianBergmann\CodeCoverage\Report\PHP';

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
        $hooks->around(FrameworkCoverage::class, 'init', function (Closure $original, array $arguments, FrameworkCoverage $framework): mixed {
            $status = $original(...$arguments);
            $this->coverage = $framework->isActive() ? $framework->codeCoverage() : $this->refuse($arguments[1]->get()->isEmpty() ? 'source' : 'driver');

            return $status;
        });
    }

    /** It exists from the moment that the first suite runs. */
    public function coverage(): CodeCoverage
    {
        return $this->coverage ?? throw new LogicException('no suite has run yet');
    }

    public function addArguments(string ...$arguments): void
    {
        $GLOBALS['argv'] = $_SERVER['argv'] = [...$_SERVER['argv'], ...$arguments];
        $GLOBALS['argc'] = $_SERVER['argc'] = count($_SERVER['argv']);
    }

    public function skipReports(): void
    {
        if ($this->major < 10) {
            $this->hooks->around(self::PHP_REPORT, 'process', static fn (): string => '');
        } else {
            $this->hooks->around(FrameworkCoverage::class, 'generateReports', static function (): void {});
        }
    }

    /** Calls $then once the test framework has written the Clover and HTML reports that it was asked for. */
    public function afterReports(Closure $then): void
    {
        if ($this->major < 10) {
            $this->hooks->around(self::PHP_REPORT, 'process', $then);

            return;
        }
        $this->hooks->around(self::PHP_REPORT, 'process', static fn (): string => '', required: false);
        $this->hooks->around('SebastianBergmann\CodeCoverage\Serialization\Serializer', 'serialize', static function (): void {}, required: false);
        $this->hooks->around(FrameworkCoverage::class, 'generateReports', static function (Closure $original, array $arguments) use ($then): void {
            $original(...$arguments);
            $then();
        });
    }

    /** Each fork would otherwise parse all of the source again. The library keys this cache by content. */
    private function keepAnalysis(): void
    {
        if (! is_dir($this->kept)) {
            mkdir($this->kept);
        }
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
