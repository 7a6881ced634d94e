<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use Probe\Worker\Record\FileStream;

/**
 * The other databases that a default one's migrations write to. Each slot has its own in place of these too.
 * All slots share the list, which is a file for each, holding a hash of the migrations that wrote to it.
 */
final class Companions
{
    /** @var array<string, list<string>> the list for each default database, as this fork found it */
    private array $lists = [];

    /** @var array<string, string> the hash of each default database's migrations */
    private array $migrations = [];

    public function __construct(private readonly string $folder) {}

    /** @return list<string> configured names */
    public function of(string $default): array
    {
        return $this->lists[$default] ??= FileStream::unseen(function () use ($default): array {
            $prefix = basename($this->file($default, ''));
            $files = array_filter(is_dir($this->folder) ? scandir($this->folder) : [], static fn (string $file): bool => str_starts_with($file, $prefix));

            return array_map(static fn (string $file): string => rawurldecode(substr($file, strlen($prefix))), array_values($files));
        });
    }

    /** Lists a database for later forks. */
    public function add(string $default, string $other): void
    {
        FileStream::unseen(function () use ($default, $other): void {
            if (! is_dir($this->folder)) {
                @mkdir($this->folder, 0700, true);
            }
            $draft = "$this->folder/draft-companion-".getmypid();
            file_put_contents($draft, $this->migrations[$default] ?? '');
            rename($draft, $this->file($default, $other));
        });
    }

    /** Strikes off those that other migrations than the present ones wrote to, and says whether this fork's list still holds. */
    public function confirm(string $default, string $migrations): bool
    {
        $this->migrations[$default] = $migrations;

        return FileStream::unseen(function () use ($default, $migrations): bool {
            $holds = true;
            foreach ($this->of($default) as $other) {
                $file = $this->file($default, $other);
                if (@file_get_contents($file) !== $migrations) {
                    @unlink($file);
                    $holds = false;
                }
            }

            return $holds;
        });
    }

    private function file(string $default, string $other): string
    {
        return "$this->folder/companion-".rawurlencode($default).'='.rawurlencode($other);
    }
}
