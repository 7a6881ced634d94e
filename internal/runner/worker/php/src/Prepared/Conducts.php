<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared;

use Probe\Worker\Effects\Conduct;
use Probe\Worker\Record\FileStream;

/** What a slot's earlier forks saw each config and routes file do. It is forgotten when any of the project's code changes. */
final class Conducts
{
    private const MAX_ENTRIES = 2000;

    /** A fork's first boot finds other static properties than its later ones do, so one run is not enough. */
    private const MAX_RUNS = 4;

    /** @var array<string, array<string, Conduct>>|null by id and by a hash of what the file had read; null until it is needed */
    private ?array $known = null;

    private bool $changed = false;

    /** @param string $code identifies the project's source and packages */
    public function __construct(private readonly string $file, private readonly string $code) {}

    /** @return array<string, Conduct> the last few runs, each under a hash of what the file had read */
    public function find(string $id): array
    {
        $this->known ??= FileStream::unseen(function (): array {
            $stored = is_file($this->file) ? unserialize((string) file_get_contents($this->file), ['allowed_classes' => [Conduct::class]]) : [];

            return $stored[$this->code] ?? [];
        });

        return $this->known[$id] ?? [];
    }

    public function keep(string $id, Conduct $conduct, string $read): void
    {
        $runs = array_slice([$read => $conduct] + $this->find($id), 0, self::MAX_RUNS, preserve_keys: true);
        [$this->known[$id], $this->changed] = [$runs, true];
    }

    /** This only saves time, so a failure is no error. */
    public function store(): void
    {
        if ($this->changed) {
            $text = serialize([$this->code => array_slice($this->known ?? [], -self::MAX_ENTRIES, preserve_keys: true)]);
            FileStream::unseen(fn (): bool => @file_put_contents($draft = "$this->file.".getmypid(), $text) === strlen($text) && rename($draft, $this->file));
        }
    }
}
