<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

use Closure;
use PHPUnit\Framework\IncompleteTest;
use PHPUnit\Framework\SkippedTest;
use Probe\Worker\Hook\Hooks;
use Throwable;

/**
 * Finds a skip that may rest on something which no record holds, such as a service being down.
 * PHPUnit skips a test by an exception, whose trace has every call that led to it.
 */
final class Skips
{
    /** @var list<list<array<string, mixed>>> the trace of each skip, innermost call first */
    private array $traces = [];

    /** @var array<string, SkipConditions> by file */
    private array $conditions = [];

    public function __construct(private readonly string $vendor) {}

    /** @param Closure(string): void $readVariable */
    public function hook(Hooks $hooks, Closure $readVariable): void
    {
        $hooks->around('PHPUnit\Framework\Exception', '__construct', function (Closure $original, array $arguments, Throwable $error): void {
            $original(...$arguments);
            if ($error instanceof SkippedTest || $error instanceof IncompleteTest) {
                $calls = array_map(static fn (array $call): array => array_intersect_key($call, ['file' => 0, 'line' => 0, 'function' => 0]), $error->getTrace());
                $this->traces[] = [['file' => $error->getFile(), 'line' => $error->getLine(), 'function' => ''], ...$calls];
            }
        }, required: false);
        $hooks->around('PHPUnit\Metadata\RequiresEnvironmentVariable', 'environmentVariableName', static function (Closure $original) use ($readVariable): string {
            $readVariable($name = $original());

            return $name;
        }, required: false);
    }

    /**
     * It must be called on PHP's own file:// wrapper.
     *
     * @param  list<string>  $pestFiles  the files in which Pest's ->skip() may have been applied to these tests
     * @return array{seen: int, conditional: ?array<string, mixed>} how many skips there were, and the place of the first such one
     */
    public function report(array $pestFiles): array
    {
        $place = null;
        foreach ($this->traces as $trace) {
            $place ??= $this->conditionIn($trace, $pestFiles);
        }

        return ['seen' => count($this->traces), 'conditional' => $place === null ? null : (array) $place];
    }

    /**
     * @param  list<array<string, mixed>>  $trace
     * @param  list<string>  $pestFiles
     */
    private function conditionIn(array $trace, array $pestFiles): ?Caller
    {
        $calls = array_filter($trace, fn (array $call): bool => isset($call['file']) && ! $this->isFramework($call['file']));
        $own = array_filter($calls, fn (array $call): bool => ! str_starts_with($call['file'], $this->vendor));
        // The calls beyond the project's outermost one only start the test. Without one, the caller of markTestSkipped() decided.
        $outermost = array_key_last($own) ?? 1;
        foreach ($calls as $depth => $call) {
            if ($depth <= $outermost && ! (isset($own[$depth]) && $this->conditionsOf($call['file'])->areRecordedFor($call['function'], $call['line']))) {
                return new Caller($call['file'], $call['line']);
            }
        }
        foreach ($own === [] ? $pestFiles : [] as $file) {
            $line = $this->conditionsOf($file)->lineOfUnrecordedPestSkip();
            if ($line !== null) {
                return new Caller($file, $line);
            }
        }

        return null;
    }

    /** The test framework's own skips rest on PHP, its extensions and variables, all of which are recorded. */
    private function isFramework(string $file): bool
    {
        return str_starts_with($file, "{$this->vendor}phpunit/") || str_starts_with($file, "{$this->vendor}pestphp/pest/") || str_starts_with($file, dirname(__DIR__, 2));
    }

    private function conditionsOf(string $file): SkipConditions
    {
        return $this->conditions[$file] ??= new SkipConditions(is_file($file) ? (string) file_get_contents($file) : '');
    }
}
