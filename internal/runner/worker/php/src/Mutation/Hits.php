<?php

declare(strict_types=1);

namespace Probe\Worker\Mutation;

use Closure;
use Probe\Worker\Protocol\Channel;
use Throwable;

/**
 * Says which blocks of an instrumented file each test enters, and which mutants would change a value in it.
 * Both are told by a number. It has no static property, which PHPUnit might restore.
 */
final class Hits
{
    /** After this many comparisons in one test, a mutant counts as changing a value, since running it costs less. */
    private const MAX_COMPARISONS = 1000;

    private ?Channel $channel = null;

    /** @var array<int, true> */
    private array $told = [];

    /** @var array<int, int> by mark */
    private array $comparisons = [];

    public static function sendTo(Channel $channel): void
    {
        self::one()->channel = $channel;
    }

    public static function startTest(): void
    {
        self::one()->told = [];
        self::one()->comparisons = [];
    }

    public static function at(int $block): void
    {
        $hits = self::one();
        if (! isset($hits->told[$block])) {
            $hits->told[$block] = true;
            $hits->channel?->hit($block);
        }
    }

    /**
     * Gives a formula's value, and tells the mark of each mutant under which it may be another.
     *
     * @param  Closure  $variants  takes a mutant's mark, or 0 for none, and the operands
     * @param  list<int>  $marks
     */
    public static function compare(Closure $variants, array $marks, mixed ...$operands): mixed
    {
        $hits = self::one();
        foreach ($marks as $mark) {
            if (isset($hits->told[$mark])) {
                continue;
            }
            $hits->comparisons[$mark] = ($hits->comparisons[$mark] ?? 0) + 1;
            if ($hits->comparisons[$mark] > self::MAX_COMPARISONS || ! self::givesTheSame($variants, $mark, $operands)) {
                self::at($mark);
            }
        }

        return $variants(0, ...$operands);
    }

    /**
     * False in doubt: if either side warns or throws, or if an operand could run code of the project's.
     *
     * @param  array<mixed>  $operands
     */
    private static function givesTheSame(Closure $variants, int $mark, array $operands): bool
    {
        foreach ($operands as $operand) {
            if ($operand !== null && ! is_scalar($operand)) {
                return false;
            }
        }
        $warned = false;
        set_error_handler(static function () use (&$warned): bool {
            $warned = true;

            return true;
        });
        try {
            [$original, $mutated] = [$variants(0, ...$operands), $variants($mark, ...$operands)];

            // Only their texts tell 0.0 from -0.0.
            return ! $warned && $original === $mutated && (string) $original === (string) $mutated;
        } catch (Throwable) {
            return false;
        } finally {
            restore_error_handler();
        }
    }

    private static function one(): self
    {
        static $one = new self;

        return $one;
    }
}
