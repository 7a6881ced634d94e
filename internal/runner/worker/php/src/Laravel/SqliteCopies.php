<?php

declare(strict_types=1);

namespace Probe\Worker\Laravel;

use Closure;
use Illuminate\Foundation\Testing\RefreshDatabaseState;
use Probe\Worker\Record\FileStream;

/**
 * This fork's copies of SQLite files. A copy starts as the slot's last fork of tests left it, for as long as the original
 * has the same content, so it lasts as the original would. It is stored with the project, where a note such as a checksum of the migrations is too.
 */
final class SqliteCopies
{
    /** A database's file, and those that may hold part of it. */
    private const PARTS = ['', '-wal', '-journal'];

    /** @var array<string, array{original: string, content: string, stat: array<string, int>}> each copy's original, as it was when copied */
    private array $copies = [];

    /** @var array<string, true> the copies whose original the tests are taken to write by its own path */
    private array $rewritten = [];

    /** @var array<string, int> the second in which each copy was last compared with its original */
    private array $compared = [];

    /** @var array<string, true> the copies that the present app has connected to */
    private array $connected = [];

    /**
     * @param  string  $stored  how the paths of the slot's stored copies begin
     * @param  Closure(): bool  $stores  whether what this fork leaves in a copy is to last
     */
    public function __construct(private readonly string $root, private readonly string $scratch, private readonly string $stored, private readonly Closure $stores) {}

    /** The path of the copy, which is made on first use. It is missing if the original is. */
    public function of(string $file): string
    {
        if (str_starts_with($file, "$this->scratch/")) {
            return $file;
        }
        $original = $this->absolute($file);
        $original = realpath($original) ?: (realpath(dirname($original)) ?: dirname($original)).'/'.basename($original);
        $copy = $this->scratch.'/'.hash('xxh32', $original).'-'.basename($original);
        if (! isset($this->copies[$copy])) {
            $this->make($copy, $original);
        }

        return $copy;
    }

    public function absolute(string $file): string
    {
        return str_starts_with($file, '/') ? $file : "$this->root/$file";
    }

    /** Says that the code which names a file runs for each test, and may reset the original each time. */
    public function expectResets(string $file): void
    {
        $this->rewritten[$this->of($file)] = true;
    }

    public function beginApp(): void
    {
        $this->connected = [];
    }

    /** Called before a connection opens a file. If a test has replaced the original by its own path, the copy follows. */
    public function catchUp(string $copy): void
    {
        if (! isset($this->copies[$copy])) {
            return;
        }
        ['original' => $original, 'content' => $content, 'stat' => $stat] = $this->copies[$copy];
        $now = self::stat($original);
        // PHP gives times in whole seconds, so a write in the second of the last look leaves no sign.
        $mayBeUnseen = isset($this->rewritten[$copy]) && ! isset($this->connected[$copy]) && ($now['ctime'] ?? 0) >= $this->compared[$copy];
        [$this->connected[$copy], $this->compared[$copy]] = [true, time()];
        if ($now === $stat && ! $mayBeUnseen) {
            return;
        }
        $this->rewritten[$copy] = true;
        $this->copies[$copy] = ['original' => $original, 'content' => self::content($original), 'stat' => $now];
        // touch() looks like emptying an empty file. A suite that has migrated once for all its tests cannot mean that.
        $wasOnlyTouched = $this->copies[$copy]['content'] === $content && empty($now['size']) && class_exists(RefreshDatabaseState::class, false) && RefreshDatabaseState::$migrated;
        if (! $wasOnlyTouched) {
            self::replace($copy, $original);
        }
    }

    private function make(string $copy, string $original): void
    {
        if ($this->copies === [] && ($this->stores)()) {
            $fork = getmypid();
            // This puts it after the project's own shutdown functions.
            register_shutdown_function(static fn (Closure $store): mixed => getmypid() === $fork ? register_shutdown_function($store) : null, $this->store(...));
        }
        $this->compared[$copy] = time();
        $this->copies[$copy] = ['original' => $original, 'content' => $content = self::content($original), 'stat' => self::stat($original)];
        $stored = $this->stored.basename($copy);
        $holds = FileStream::unseen(static fn (): bool => is_file("$stored.origin") && file_get_contents("$stored.origin") === $content);
        self::replace($copy, $holds ? $stored : $original);
    }

    private function store(): void
    {
        FileStream::unseen(function (): void {
            foreach ($this->copies as $copy => ['content' => $content]) {
                $stored = $this->stored.basename($copy);
                clearstatcache();
                // The note goes first and comes back last, so that half a copy is never used.
                array_map(unlink(...), array_filter(["$stored.origin", ...array_map(static fn (string $part): string => $stored.$part, self::PARTS)], is_file(...)));
                if (! is_file($copy) || self::content($copy) === $content) {
                    continue;
                }
                if (! is_dir(dirname($stored))) {
                    @mkdir(dirname($stored), 0700, true);
                }
                if (self::replace($stored, $copy)) {
                    @file_put_contents("$stored.origin", $content);
                }
            }
        });
    }

    /** Returns whether every part was copied. */
    private static function replace(string $file, string $source): bool
    {
        return FileStream::unseen(static function () use ($file, $source): bool {
            clearstatcache();
            $whole = true;
            foreach (self::PARTS as $part) {
                if (is_file($source.$part)) {
                    $whole = @copy($source.$part, $file.$part) && $whole;
                } elseif (is_file($file.$part)) {
                    unlink($file.$part);
                }
            }

            return $whole;
        });
    }

    /** The recorder sees this read, which makes the original an input of the test. */
    private static function content(string $file): string
    {
        return implode(' ', array_map(static fn (string $part): string => is_file($part) ? (string) hash_file('xxh128', $part) : '', is_file($file) ? [$file, "$file-wal"] : []));
    }

    /** @return array<string, int> */
    private static function stat(string $file): array
    {
        return FileStream::unseen(static function () use ($file): array {
            clearstatcache();

            return is_file($file) ? array_intersect_key(stat($file) ?: [], array_flip(['ino', 'size', 'mtime', 'ctime'])) : [];
        });
    }
}
