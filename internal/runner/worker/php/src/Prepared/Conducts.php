<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared;

use Probe\Worker\Effects\Conduct;
use Probe\Worker\Record\FileStream;

/** What a slot's earlier forks saw each config and routes file do. It is forgotten when any of the project's code changes. */
final class Conducts
{
    private const MAX_ENTRIES = 2000;

    /** @var array<string, array{Conduct, string}>|null null until it is needed */
    private ?array $known = null;

    private bool $changed = false;

    /** @param string $code identifies the project's source and packages */
    public function __construct(private readonly string $file, private readonly string $code) {}

    /** @return array{Conduct, string}|array{null, null} with a hash of what the file had read */
    public function find(string $id): array
    {
        $this->known ??= FileStream::unseen(function (): array {
            $stored = is_file($this->file) ? unserialize((string) file_get_contents($this->file), ['allowed_classes' => [Conduct::class]]) : [];

            return $stored[$this->code] ?? [];
        });

        return $this->known[$id] ?? [null, null];
    }

    public function keep(string $id, Conduct $conduct, string $read): void
    {
        [$this->known[$id], $this->changed] = [[$conduct, $read], true];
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
