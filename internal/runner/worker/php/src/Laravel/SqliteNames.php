<?php

declare(strict_types=1);

namespace Probe\Worker\Laravel;

use Probe\Worker\Process\Restart;
use Probe\Worker\Record\FileStream;

/**
 * Tells a SQLite file that a test has made up for one use from one that other slots' tests name too.
 * A name's look is not enough, so the job starts again once, before any connection, to see whether the same name comes back.
 */
final class SqliteNames
{
    /** The end of a path that may be made up: a long hexadecimal number in the name or its folder's, or tempnam()'s six characters. */
    private const LOOKS_GENERATED = '#[0-9a-f]{8}[^/]*(/[^/]*)?$|/[^/.]*(?![a-z]{6})[A-Za-z0-9]{6}$#D';

    /** @var array<string, bool> for each form of name that this fork has met, whether such names come back */
    private array $recurs = [];

    /** @param string $stored how the paths of the slot's stored files begin */
    public function __construct(private readonly string $root, private readonly string $slotFolder, private readonly string $stored, private readonly Restart $restart) {}

    /** The slot's temporary folder is inside its own. */
    public function isShared(string $file): bool
    {
        if (str_starts_with($file, "$this->root/")) {
            return true;
        }
        if (str_starts_with($file, "$this->slotFolder/")) {
            return false;
        }
        $form = (string) preg_replace('/[A-Za-z0-9]/', 'x', $file);

        return ! preg_match(self::LOOKS_GENERATED, $file) || ($this->recurs[$form] ??= $this->comesBack($file, $this->stored.'name-'.hash('xxh64', $form)));
    }

    /** @param string $note has the first name of this form that the slot's last fork met, and whether that one had come back */
    private function comesBack(string $file, string $note): bool
    {
        $last = FileStream::unseen(static fn (): array => is_file($note) ? explode("\n", (string) file_get_contents($note)) : []);
        $comesBack = ($last[0] ?? null) === $file;
        FileStream::unseen(static function () use ($file, $note, $comesBack): void {
            if (! is_dir(dirname($note))) {
                @mkdir(dirname($note), 0700, true);
            }
            file_put_contents($note, "$file\n".(int) $comesBack);
        });
        // Only a name that has been seen to differ each time is taken for made up.
        if (! $comesBack && ($last[1] ?? null) !== '0') {
            $this->restart->because("it must see whether tests name $file again");
        }

        return $comesBack;
    }
}
