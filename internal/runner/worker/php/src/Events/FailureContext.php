<?php

declare(strict_types=1);

namespace Probe\Worker\Events;

use Closure;
use PHPUnit\Runner\TestSuiteSorter;
use PHPUnit\TextUI\Configuration\Registry;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Process\OutputBuffers;
use Probe\Worker\Protocol\Channel;
use Probe\Worker\Suite\Pattern;

/** What helps a person with a test besides its verdict: its output, how to run it again, the snapshots that it wrote. */
final class FailureContext
{
    private const MAX_OUTPUT_BYTES = 16_000;

    /** @var list<string> */
    private array $patterns = [];

    private ?int $seed = null;

    /** The place in the plan of the test that is running. */
    public ?int $running = null;

    /** The process that runs the tests, as against one that a test forks. */
    private int $owner = 0;

    /** @param bool $attended whether a person sees this process's own output */
    public function __construct(private readonly Channel $channel, private readonly bool $attended) {}

    public function install(Hooks $hooks, int $major): void
    {
        $created = function (Closure $original, array $arguments): mixed {
            $this->channel->snapshotCreated();

            return $original(...$arguments);
        };
        $hooks->around('Pest\Repositories\SnapshotRepository', 'save', $created, required: false);
        $hooks->around('Spatie\Snapshots\Snapshot', 'create', $created, required: false);
        // The JUnit report would hold all that a test prints, and escapes it byte by byte.
        $hooks->around('PHPUnit\Util\Xml', 'prepareString', static fn (Closure $original, array $arguments): string => $original(Detail::cut($arguments[0])), required: false);
        // A test that runs out of memory leaves none to load it with.
        class_exists(OutputBuffers::class);
        register_shutdown_function($this->spill(...));
        if ($major < 10) {
            $hooks->around('PHPUnit\Util\Printer', 'write', $this->legacyWrite(...), required: false);
        }
    }

    /** Spatie's package marks a test incomplete for a snapshot of any kind, and PHPUnit passes that on from an isolated test too. */
    public function noteIncomplete(string $message): void
    {
        if (preg_match('/^(- )?(File s|S)napshot (created|updated) for /m', $message)) {
            $this->channel->snapshotCreated();
        }
    }

    /**
     * @param  list<array{file: string, key: string, test: object}>  $tests
     * @return int|null the seed, if the order is random
     */
    public function plan(array $tests): ?int
    {
        $this->owner = (int) getmypid();
        $this->patterns = Pattern::forEach($tests);
        if (class_exists(Registry::class, false) && Registry::get()->executionOrder() === TestSuiteSorter::ORDER_RANDOMIZED) {
            $this->seed = Registry::get()->randomOrderSeed();
        }

        return $this->seed;
    }

    /** The --filter that picks the test at this place in the plan. */
    public function pattern(int $place): string
    {
        return $this->patterns[$place];
    }

    /**
     * Takes what the test framework's output buffer caught of the running test.
     *
     * @param  bool  $shown  whether the test framework prints it too
     */
    public function echoed(string $text, bool $shown = false): void
    {
        if ($this->attended && ! $shown && is_resource(STDOUT)) {
            fwrite(STDOUT, rtrim($text, "\n")."\n");
        }
        $this->channel->echoed($this->running, substr($text, 0, self::MAX_OUTPUT_BYTES));
    }

    /** Some test frameworks discard what a test had echoed when it ends the process. */
    private function spill(): void
    {
        if ($this->running === null || getmypid() !== $this->owner || ! is_resource(STDOUT)) {
            return;
        }
        for ($text = ''; OutputBuffers::canEndOne();) {
            $text = ob_get_clean().$text;
        }
        fwrite(STDOUT, $text);
    }

    /** dump() writes past any output buffer, so a test's share is told by the size of the file behind STDOUT. */
    public static function printed(): int
    {
        return is_resource(STDOUT) ? fstat(STDOUT)['size'] ?? 0 : 0;
    }

    /**
     * PHPUnit 9 cannot be silenced, and tells its seed only to its printer. Its progress is no test's output.
     *
     * @param  list<mixed>  $arguments
     */
    private function legacyWrite(Closure $original, array $arguments): void
    {
        if ($this->patterns === [] && preg_match('/^Random Seed:\s+(-?\d+)/i', $arguments[0], $found)) {
            $this->seed = (int) $found[1];
        }
        if ($this->running === null || $this->attended) {
            $original(...$arguments);
        }
    }
}
