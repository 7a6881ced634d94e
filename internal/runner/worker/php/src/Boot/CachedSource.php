<?php

declare(strict_types=1);

namespace Probe\Worker\Boot;

use Closure;
use Probe\Worker\Record\ContentCache;
use Probe\Worker\Record\FileStream;

/** Answers as Source does. Every fork asks the same of the routes files and providers, so only a slot's first has to parse them. */
final class CachedSource
{
    private readonly string $hash;

    private ?Source $parsed = null;

    /** @var array<string, mixed> by question */
    private array $answers = [];

    public function __construct(private readonly string $text, private readonly ContentCache $cache)
    {
        $this->hash = hash('xxh128', $text);
    }

    public function onlyDeclares(): bool
    {
        return $this->ask('onlyDeclares', static fn (Source $source): bool => $source->onlyDeclares());
    }

    /** @return array<string, int> */
    public function used(): array
    {
        return $this->ask('used', static fn (Source $source): array => $source->used());
    }

    public function names(string $class): bool
    {
        return $this->ask("names $class", static fn (Source $source): bool => $source->names($class));
    }

    public function includesOn(int $first, int $last): bool
    {
        return $this->ask("includesOn $first $last", static fn (Source $source): bool => $source->includesOn($first, $last));
    }

    public function lines(int $first, int $last): string
    {
        return $this->ask("lines $first $last", static fn (Source $source): string => $source->lines($first, $last));
    }

    public function withoutListeners(): string
    {
        return $this->ask('withoutListeners', static fn (Source $source): string => $source->withoutListeners());
    }

    /**
     * @template T
     *
     * @param  Closure(Source): T  $workOut
     * @return T
     */
    private function ask(string $question, Closure $workOut): mixed
    {
        $anew = fn (): mixed => $workOut($this->parsed ??= new Source($this->text));

        return $this->answers[$question] ??= FileStream::unseen(fn (): mixed => $this->cache->get("$this->hash $question", $anew));
    }
}
