<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

use Probe\Worker\Boot\Outputs;
use ReflectionFunction;
use ReflectionMethod;

/** Where in the project a call comes from. */
final class Caller
{
    /** @param string $step the config or routes file whose values alone the call's result can reach, or '' */
    public function __construct(public readonly string $file, public readonly int $line, public readonly string $step = '') {}

    /** The innermost frame in the project's own code, or else the innermost in a package. */
    public static function find(string $root, string $vendor): self
    {
        $frames = array_filter(debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS), static fn (array $frame): bool => isset($frame['file']) || isset($frame['class']));
        $isOwn = static fn (array $frame): bool => str_starts_with($frame['file'] ?? '', "$root/") && ! str_starts_with($frame['file'], $vendor);
        $isForeign = static fn (array $frame): bool => isset($frame['file']) && ! str_starts_with($frame['file'], dirname(__DIR__, 2));
        $frame = current(array_filter($frames, $isOwn) ?: array_filter($frames, $isForeign)) ?: ['file' => '', 'line' => 0];

        return new self($frame['file'], $frame['line'], self::step($frames, $isOwn));
    }

    /** @param array<array<string, mixed>> $frames */
    private static function step(array $frames, \Closure $isOwn): string
    {
        [$step, $own] = ['', ''];
        foreach ($frames as $frame) {
            if (($frame['class'] ?? '') === Outputs::class && $frame['function'] === 'asBootOnly') {
                return $step;
            }
            // Such a function may keep the result for a test to ask again.
            if (self::hasStaticVariables($frame)) {
                return '';
            }
            $step = in_array($frame['function'], ['require', 'include'], true) ? $own : $step;
            $own = $isOwn($frame) ? $frame['file'] : $own;
        }

        return '';
    }

    /** @param array<string, mixed> $frame */
    private static function hasStaticVariables(array $frame): bool
    {
        if (isset($frame['class'])) {
            // A closure's __invoke() is no method that reflection can find by the class's name.
            return $frame['class'] !== \Closure::class && method_exists($frame['class'], $frame['function']) && (new ReflectionMethod($frame['class'], $frame['function']))->getStaticVariables() !== [];
        }
        $function = (string) $frame['function'];

        return function_exists($function) && (new ReflectionFunction($function))->getStaticVariables() !== [];
    }
}
