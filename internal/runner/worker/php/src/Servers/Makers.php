<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use Probe\Worker\Prepared\Inputs;
use Probe\Worker\Record\FileStream;
use Probe\Worker\Record\ObservedInputs;
use Probe\Worker\Record\Recorder;

/**
 * The code and data from which each of the slot's databases was filled. A test that does not migrate afresh
 * finds the result without running any of it. The notes on one database are a file, which lasts as the database does.
 *
 * @phpstan-type Note array{files: array<string, string>, code: list<string>, trace: array<string, mixed>|null}
 */
final class Makers
{
    /** @var array<string, true> the databases that this fork has emptied, so that their notes are all its own */
    private array $emptied = [];

    public function __construct(private readonly string $folder) {}

    /**
     * @param  string  $step  what filled it, such as a seeder's name. A later note on the same step replaces this one
     * @param  Note  $note  the hash of each file that went into it, and what Recorder::replay() takes
     */
    public function add(string $database, string $step, array $note): void
    {
        $notes = [$step => $note] + $this->read($database);
        FileStream::unseen(function () use ($database, $notes): void {
            if (! is_dir($this->folder)) {
                @mkdir($this->folder, 0700, true);
            }
            $file = $this->file($database);
            if (@file_put_contents("$file.new", serialize($notes)) !== false) {
                rename("$file.new", $file);
            }
        });
    }

    public function forget(string $database): void
    {
        $this->emptied[$database] = true;
        FileStream::unseen(fn (): bool => file_exists($this->file($database)) && unlink($this->file($database)));
    }

    /** Whether an earlier fork filled the database from a file that has changed since. */
    public function haveChanged(string $database): bool
    {
        return ! isset($this->emptied[$database]) && in_array(false, array_map(self::holds(...), $this->read($database)), true);
    }

    /** Makes them inputs of the running test: by method if a recorder saw them run, and otherwise as whole files. */
    public function record(string $database, Recorder $recorder): void
    {
        foreach ($this->read($database) as $note) {
            if ($note['trace'] !== null && $recorder->canReplay($note['trace']) && self::holds($note)) {
                $recorder->replay($note['trace'], $note['code']);

                continue;
            }
            foreach (array_keys($note['files']) as $file) {
                $recorder->look($file, ObservedInputs::READ);
            }
        }
    }

    /** @param Note $note */
    private static function holds(array $note): bool
    {
        return (new Inputs)->files(array_keys($note['files'])) === $note['files'];
    }

    /** @return array<string, Note> */
    private function read(string $database): array
    {
        $file = $this->file($database);

        return FileStream::unseen(static fn (): array => is_file($file) ? (@unserialize((string) file_get_contents($file), ['allowed_classes' => false]) ?: []) : []);
    }

    private function file(string $database): string
    {
        return "$this->folder/makers-".rawurlencode($database);
    }
}
