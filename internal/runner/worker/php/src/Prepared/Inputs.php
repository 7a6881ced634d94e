<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared;

use Closure;
use Probe\Worker\Record\FileStream;

/** What a piece was made from, as it is now. Looking does not make it an input of the test. */
final class Inputs
{
    /** @var array<string, array{ctime: int, value: mixed}> */
    private array $seen = [];

    /** A hash of a file's content, or '' if there is no such file. */
    public function file(string $path): string
    {
        return FileStream::unseen(fn (): string => is_file($path) ? $this->remember($path, static fn (): string => (string) @hash_file('xxh128', $path)) : '');
    }

    public function isFolder(string $path): bool
    {
        return FileStream::unseen(static fn (): bool => is_dir($path));
    }

    /** @return list<string> the files in a folder and under it */
    public function listing(string $folder): array
    {
        $files = [];
        foreach (FileStream::unseen(fn (): array => is_dir($folder) ? $this->remember($folder, static fn (): array => self::entries($folder)) : []) as $entry) {
            array_push($files, ...(str_ends_with($entry, '/') ? $this->listing(rtrim($entry, '/')) : [$entry]));
        }

        return $files;
    }

    /**
     * @param  list<string>  $paths
     * @return array<string, string>
     */
    public function files(array $paths): array
    {
        return array_combine($paths, array_map($this->file(...), $paths));
    }

    /**
     * PHP gives ctime in whole seconds, so a value holds only once its file is older than that.
     *
     * @template T
     *
     * @param  Closure(): T  $read
     * @return T
     */
    private function remember(string $path, Closure $read): mixed
    {
        clearstatcache();
        $ctime = (int) @filectime($path);
        if (($this->seen[$path]['ctime'] ?? null) === $ctime) {
            return $this->seen[$path]['value'];
        }
        $settled = $ctime < time() - 1;
        $value = $read();
        if ($settled) {
            $this->seen[$path] = ['ctime' => $ctime, 'value' => $value];
        }

        return $value;
    }

    /** @return list<string> a folder's own entries, with a slash after each that is a folder */
    private static function entries(string $folder): array
    {
        $names = array_diff(@scandir($folder) ?: [], ['.', '..']);

        return array_values(array_map(static fn (string $name): string => "$folder/$name".(is_dir("$folder/$name") ? '/' : ''), $names));
    }
}
