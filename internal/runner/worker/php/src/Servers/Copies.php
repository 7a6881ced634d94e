<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use Probe\Worker\Record\FileStream;

/**
 * The other databases that tests write to, and no migration does. Each slot has a copy in place of these, made anew in each call.
 * All slots share the list, which is an empty file for each.
 */
final class Copies
{
    private const PREFIX = 'copied-';

    /** @var list<string>|null the list as this fork found it */
    private ?array $names = null;

    public function __construct(private readonly string $folder) {}

    /** @return list<string> configured names */
    public function all(): array
    {
        return $this->names ??= FileStream::unseen(fn (): array => array_values(array_map(
            static fn (string $file): string => rawurldecode(substr($file, strlen(self::PREFIX))),
            preg_grep('/^'.self::PREFIX.'/', is_dir($this->folder) ? scandir($this->folder) : []) ?: [],
        )));
    }

    /** Lists a database for later forks. */
    public function add(string $name): void
    {
        FileStream::unseen(function () use ($name): void {
            if (! is_dir($this->folder)) {
                @mkdir($this->folder, 0700, true);
            }
            touch("$this->folder/".self::PREFIX.rawurlencode($name));
        });
    }
}
