<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

use Closure;
use Probe\Worker\Hook\Hooks;

/**
 * The runner's request that this process end early. The test framework then takes the present test for the
 * last, so tearDown(), class hooks and shutdown functions still put back the files that they are meant to.
 */
final class Stop
{
    /** A look at the file takes as long as a small test, so the framework gets the same "no" for this many nanoseconds. */
    private const LOOK_EVERY = 1_000_000;

    /** @var (Closure(): bool)|null another reason to run no further test */
    public ?Closure $alsoIf = null;

    private int|float $nextLook = 0;

    public function __construct(private readonly string $scratch) {}

    public function isAsked(): bool
    {
        return file_exists("$this->scratch/stop");
    }

    public function install(Hooks $hooks, int $major): void
    {
        $class = $major < 10 ? 'PHPUnit\Framework\TestResult' : 'PHPUnit\TestRunner\TestResult\Facade';
        $hooks->around($class, 'shouldStop', fn (Closure $original): bool => $original() || $this->alsoIf?->__invoke() || $this->wasAskedLately());
    }

    private function wasAskedLately(): bool
    {
        $now = hrtime(true);
        if ($now < $this->nextLook) {
            return false;
        }
        $isAsked = $this->isAsked();
        $this->nextLook = $isAsked ? 0 : $now + self::LOOK_EVERY;

        return $isAsked;
    }
}
