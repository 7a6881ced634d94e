<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

use Closure;

/** The bodies that this process has entered. Marked code calls at(). It has no static property, which PHPUnit might restore. */
final class Entered
{
    /** @var array<string, array<int, true>> by the hash of a file's content, the numbers of its bodies */
    public array $bodies = [];

    /** Is called whenever a body is entered for the first time. */
    public ?Closure $onNews = null;

    /** Returns null, so that `??` can put it before an arrow function's expression. */
    public static function at(string $content, int $body): null
    {
        $entered = self::one();
        if (! isset($entered->bodies[$content][$body])) {
            $entered->bodies[$content][$body] = true;
            $entered->onNews?->__invoke();
        }

        return null;
    }

    /**
     * Runs work, and tells where it entered a body, be that for the first time or not.
     *
     * @return array{mixed, list<string>} its result, and the hashes of those files' contents
     */
    public function during(Closure $work): array
    {
        [$before, $this->bodies] = [$this->bodies, []];
        try {
            return [$work(), array_map(strval(...), array_keys($this->bodies))];
        } finally {
            $this->bodies = array_replace_recursive($before, $this->bodies);
        }
    }

    public static function one(): self
    {
        static $one = new self;

        return $one;
    }
}
