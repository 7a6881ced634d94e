<?php

declare(strict_types=1);

namespace Probe\Worker\Mutation;

use Probe\Worker\Protocol\Channel;

/** Says which blocks of an instrumented file each test enters. It has no static property, which PHPUnit might restore. */
final class Hits
{
    private ?Channel $channel = null;

    /** @var array<int, true> */
    private array $told = [];

    public static function sendTo(Channel $channel): void
    {
        self::one()->channel = $channel;
    }

    public static function startTest(): void
    {
        self::one()->told = [];
    }

    public static function at(int $block): void
    {
        $hits = self::one();
        if (! isset($hits->told[$block])) {
            $hits->told[$block] = true;
            $hits->channel?->hit($block);
        }
    }

    private static function one(): self
    {
        static $one = new self;

        return $one;
    }
}
