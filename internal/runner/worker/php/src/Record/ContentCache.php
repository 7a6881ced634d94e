<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

use Closure;

/**
 * Keeps what was worked out from a script's text, for all the forks of a slot. For most scripts the answer is null,
 * and those share one file of hashes. It must be used on PHP's own file:// wrapper.
 */
final class ContentCache
{
    /** The length of a hash in that file. */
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
        if (is_file($file)) {
            return unserialize((string) file_get_contents($file), ['allowed_classes' => $this->classes]);
        }
        if ($this->isNewNull($hash)) {
            return null;
        }
        $answer = $workOut();
        if ($answer === null) {
            file_put_contents("$this->prefix-null", $hash, FILE_APPEND);
        } else {
            file_put_contents("$file.new", serialize($answer));
            rename("$file.new", $file);
        }

        return $answer;
    }

    /** Other forks add to the file, so a hash that is not known yet may be at its end. */
    private function isNewNull(string $hash): bool
    {
        if (is_file("$this->prefix-null")) {
            $added = (string) file_get_contents("$this->prefix-null", offset: $this->readUntil);
            $this->readUntil += strlen($added);
            $this->nulls += array_fill_keys(str_split($added, self::HASH_LENGTH), true);
        }

        return isset($this->nulls[$hash]);
    }
}
