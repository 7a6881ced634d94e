<?php

declare(strict_types=1);

namespace Probe\Worker\Confine;

use Closure;

/**
 * Keeps account of the files that tests rewrite and put back, so that the runner can tell what a mutant left from an edit by someone else.
 * The runner lists those files in a folder. For the one at place N of that list, this writes:
 *
 * - N.left: the hash of what the tests last left there, or "?" while they are changing it;
 * - N.found: the hash of each content that the tests came upon and had not left, with a copy of it under that name;
 *
 * and "program" once the tests have started one, which may write any file unseen. A file that is absent has the hash "absent".
 */
final class Rewrites
{
    /** @param array<string, int> $places each file's place in the list, by its real path */
    private function __construct(private readonly string $folder, private readonly array $places) {}

    /** Null if the runner lists no file. */
    public static function in(string $folder): ?self
    {
        return is_file("$folder/files") ? new self($folder, array_flip(explode("\0", (string) file_get_contents("$folder/files")))) : null;
    }

    /**
     * @template T
     *
     * @param  list<string>  $paths  those that the work may change
     * @param  Closure(): T  $work
     * @param  Closure(Closure): mixed  $natively  runs a step on PHP's own file:// wrapper
     * @return T
     */
    public function around(array $paths, Closure $work, Closure $natively): mixed
    {
        $listed = array_intersect_key($this->places, array_flip(array_map(Places::real(...), $paths)));
        if ($listed === []) {
            return $work();
        }
        $natively(fn (): bool => array_walk($listed, $this->before(...)));
        try {
            return $work();
        } finally {
            $natively(fn (): bool => array_walk($listed, $this->after(...)));
        }
    }

    public function noteProgram(): void
    {
        touch("$this->folder/program");
    }

    private function before(int $place, string $path): void
    {
        $hash = self::hash($path);
        $left = is_file("$this->folder/$place.left") ? file_get_contents("$this->folder/$place.left") : null;
        if ($left !== $hash && $left !== '?') {
            if (is_file($path)) {
                copy($path, "$this->folder/$hash");
            }
            file_put_contents("$this->folder/$place.found", "$hash\0", FILE_APPEND);
        }
        $this->leave($place, '?');
    }

    private function after(int $place, string $path): void
    {
        $this->leave($place, self::hash($path));
    }

    /** The process may be killed at any moment. */
    private function leave(int $place, string $hash): void
    {
        file_put_contents("$this->folder/draft", $hash);
        rename("$this->folder/draft", "$this->folder/$place.left");
    }

    private static function hash(string $path): string
    {
        clearstatcache();

        return is_file($path) ? (string) hash_file('xxh128', $path) : 'absent';
    }
}
