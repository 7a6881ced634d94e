<?php

declare(strict_types=1);

namespace Probe\Worker\Confine\Native;

use Probe\Worker\Record\FileStream;
use ZipArchive;

/** Has a ZipArchive read and write the overlay's files. */
trait ConfinedZip
{
    public function open(string $filename, int $flags = 0): bool|int
    {
        $found = Files::toRead($filename);
        $mayChange = ! ($flags & ZipArchive::RDONLY) && ($flags & ZipArchive::CREATE || FileStream::unseen(static fn (): bool => is_file($found)));

        return parent::open($mayChange ? Files::toChange($filename) : $found, $flags);
    }

    public function addFile(string $filepath, string $entryname = '', int $start = 0, int $length = 0, int $flags = ZipArchive::FL_OVERWRITE): bool
    {
        return parent::addFile(Files::toRead($filepath), $entryname === '' ? $filepath : $entryname, $start, $length, $flags);
    }

    public function replaceFile(string $filepath, int $index, int $start = 0, int $length = 0, int $flags = 0): bool
    {
        return parent::replaceFile(Files::toRead($filepath), $index, $start, $length, $flags);
    }

    /**
     * PHP's own would set the times of real files.
     *
     * @param  array<string>|string|null  $files
     */
    public function extractTo(string $pathto, array|string|null $files = null): bool
    {
        if (! Files::areConfined()) {
            return parent::extractTo($pathto, $files);
        }
        $names = (array) $files;
        for ($index = 0; $files === null && $index < $this->numFiles; $index++) {
            $names[] = (string) $this->getNameIndex($index);
        }
        foreach ($names as $name) {
            // As in PHP's own, no entry leads out of the folder.
            $path = "$pathto/".preg_replace('#^(.*/)?\.\.(/|$)#s', '', $name);
            $isFolder = str_ends_with($path, '/');
            $folder = $isFolder ? $path : dirname($path);
            $content = $this->getFromName($name);
            if ($content === false || ! (is_dir($folder) || mkdir($folder, 0777, true)) || (! $isFolder && file_put_contents($path, $content) === false)) {
                return false;
            }
        }

        return true;
    }
}
