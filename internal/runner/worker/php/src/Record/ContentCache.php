<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

use Closure;

/**
 * Keeps what was worked out from a script's text, for other forks. For most scripts the answer is null, and those share one
 * file of hashes. What is damaged, gone or cannot be written is worked out again. It must be used on PHP's own file:// wrapper.
 */
final class ContentCache
{
    /** The length of a hash in that file, and of the checksum before any other answer. */
    private const HASH_LENGTH = 32;

    /** @var array<string, true> the hashes that have been read from it */
    private array $nulls = [];

    private int $readUntil = 0;

    /**
     * @param  string  $prefix  the start of the path of each of its files
     * @param  list<class-string>  $classes  those that an answer may hold
     */
    public function __construct(private readonly string $prefix, private readonly array $classes = []) {}

    /**
     * @template T
     *
     * @param  string  $content  all that the answer depends on
     * @param  Closure(): (T|null)  $workOut
     * @return T|null
     */
    public function get(string $content, Closure $workOut): mixed
    {
        $hash = hash('xxh128', $content);
        if (isset($this->nulls[$hash])) {
            return null;
        }
        $file = "$this->prefix-$hash";
        $stored = is_file($file) ? (string) self::quietly(static fn (): string|false => file_get_contents($file)) : '';
        $serialized = substr($stored, self::HASH_LENGTH);
        if ($serialized !== '' && str_starts_with($stored, hash('xxh128', $serialized))) {
            return unserialize($serialized, ['allowed_classes' => $this->classes]);
        }
        if ($this->isNewNull($hash)) {
            return null;
        }
        $answer = $workOut();
        if ($answer === null) {
            self::quietly(fn (): int|false => file_put_contents("$this->prefix-null", $hash, FILE_APPEND));
        } else {
            $serialized = serialize($answer);
            self::quietly(static fn (): int|false => file_put_contents($file, hash('xxh128', $serialized).$serialized));
        }

        return $answer;
    }

    /** Other forks add to the file, so a hash that is not known yet may be at its end. */
    private function isNewNull(string $hash): bool
    {
        if (is_file("$this->prefix-null")) {
            $added = (string) self::quietly(fn (): string|false => file_get_contents("$this->prefix-null", offset: $this->readUntil));
            // Another slot may be halfway through adding one.
            $this->readUntil += strlen($added) - strlen($added) % self::HASH_LENGTH;
            $this->nulls += array_fill_keys(str_split($added, self::HASH_LENGTH), true);
        }

        return isset($this->nulls[$hash]);
    }

    /**
     * The project's error handler would hear even a warning that `@` hides.
     *
     * @template T
     *
     * @param  Closure(): T  $work
     * @return T
     */
    private static function quietly(Closure $work): mixed
    {
        set_error_handler(static fn (): bool => true);
        try {
            return $work();
        } finally {
            restore_error_handler();
        }
    }
}
