<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared;

use Closure;
use Probe\Worker\Hook\Hooks;
use ReflectionFunction;

/**
 * Keeps the source tokens of each closure that Laravel serialises, as for a queued closure or a route's
 * breadcrumbs. The library reads a file once in a process, but copies and searches all of its tokens for every
 * closure object. What it finds depends only on the file and the lines, so it holds for as long as the process does.
 */
final class Closures
{
    private const REFLECTION = 'Laravel\SerializableClosure\Support\ReflectionClosure';

    /** @var array<string, list<mixed>> by file and lines */
    private array $tokens = [];

    public function __construct(Hooks $hooks)
    {
        $hooks->around(self::REFLECTION, 'getTokens', $this->tokens(...), required: false);
    }

    /**
     * @param  list<mixed>  $arguments
     * @return list<mixed>
     */
    private function tokens(Closure $original, array $arguments, ReflectionFunction $closure): array
    {
        if ($closure::class !== self::REFLECTION) {
            return $original(...$arguments);
        }

        return $this->tokens["{$closure->getFileName()}:{$closure->getStartLine()}-{$closure->getEndLine()}"] ??= $original(...$arguments);
    }
}
