<?php

declare(strict_types=1);

namespace Probe\Worker\Confine;

use Probe\Worker\Laravel\Manifests;

/**
 * A copy-on-write view of the disk: code reads the real files and its own changes, and no change reaches a real file.
 * The list of changes is in memory, so a fork starts with its parent's, and its own end with it.
 */
final class Overlay implements Gate
{
    /** A path at which nothing exists or can be made. */
    private const NOWHERE = '/dev/null/absent';

    /** Whether it covers every path that may hold the user's data, and not only the folders given to cover(). */
    public bool $coversAll = false;

    /** @var list<string> */
    private array $folders = [];

    /** @var array<string, string> what stands in for each changed path: a copy, an empty folder or NOWHERE */
    private array $standIns = [];

    /** @var array<string, string> where each link that the code has made leads */
    private array $links = [];

    private int $made = 0;

    /** @param string $store the folder for the copies */
    public function __construct(private readonly Places $places, private string $store) {}

    public function cover(string $folder): void
    {
        array_push($this->folders, Places::clean($folder), realpath($folder) ?: Places::clean($folder));
    }

    /** Shows the real folders again. */
    public function uncover(): void
    {
        [$this->folders, $this->standIns, $this->links] = [[], [], []];
    }

    public function hasChanges(): bool
    {
        return $this->standIns !== [];
    }

    /** Puts later copies in another folder. Those in the old one are copied again before they are changed. */
    public function storeIn(string $store): void
    {
        $this->store = $store;
    }

    public function open(string $path, string $mode): string
    {
        if ($path === '') {
            return $path;
        }
        $path = $this->follow($path);
        $clean = Places::clean($path);
        if (! $this->covers($clean)) {
            return $path;
        }
        $found = $this->find($clean);
        if ($mode[0] !== 'r' || (str_contains($mode, '+') && file_exists($found))) {
            return $this->copy($clean);
        }

        return $found === $clean ? $path : $found;
    }

    public function entries(string $folder): array|false
    {
        $entries = scandir($this->open($folder, 'r'), SCANDIR_SORT_NONE);
        if ($entries === false || $this->standIns === []) {
            return $entries;
        }
        $folder = Places::clean($this->follow($folder));
        foreach ($this->standIns as $path => $standIn) {
            if (dirname($path) === $folder && $this->covers($path)) {
                $entries = [...array_diff($entries, [basename($path)]), ...($standIn === self::NOWHERE ? [] : [basename($path)])];
            }
        }

        return $entries;
    }

    public function change(string $operation, array $paths): ?bool
    {
        $paths = array_map(Places::clean(...), $paths);
        if ($operation === 'unlink' && isset($this->links[$paths[0]])) {
            unset($this->links[$paths[0]]);
            clearstatcache();

            return $this->remove($paths[0]);
        }
        $paths = array_map($this->follow(...), $paths);
        if (array_filter($paths, $this->covers(...)) === []) {
            return null;
        }
        $found = $this->find($paths[0]);

        $done = match ($operation) {
            'mkdir' => ! file_exists($found) && $this->makeFolder($paths[0]),
            'rmdir' => is_dir($found) && count($this->entries($paths[0]) ?: []) === 2 && $this->remove($paths[0]),
            'unlink' => (is_file($found) || is_link($found)) && $this->remove($paths[0]),
            'rename' => file_exists($found) && ($paths[0] === $paths[1] || (! Places::isUnder($paths[1], [$paths[0]]) && $this->move(...$paths))),
        };
        // PHP empties its stat cache only after a change on the real disk.
        clearstatcache();

        return $done;
    }

    /**
     * Makes one path lead to another. A link on disk would let writes through to the real file.
     *
     * @return bool|null whether it succeeded, or null to have the caller make a real one
     */
    public function link(string $link, string $target): ?bool
    {
        $link = Places::clean($this->follow($link));
        if ($this->places->isDisposable($link)) {
            return null;
        }
        // The empty file has the link show in its folder.
        if (file_exists($this->find($link)) || ! @touch($this->copy($link))) {
            return false;
        }
        $this->links[$link] = Places::clean($this->follow($target));

        return true;
    }

    private function follow(string $path): string
    {
        foreach ($this->links as $link => $target) {
            $clean = Places::clean($path);
            if (Places::isUnder($clean, [$link])) {
                return $target.substr($clean, strlen($link));
            }
        }

        return $path;
    }

    private function covers(string $path): bool
    {
        if (Places::isUnder($path, $this->folders)) {
            return true;
        }
        if (! $this->coversAll || $this->places->isDisposable($path) || Manifests::includes($path, $this->places->root)) {
            return false;
        }
        // Not sys_get_temp_dir(), which keeps its first answer, while the app may yet set TMPDIR.
        $temporary = ini_get('sys_temp_dir') ?: getenv('TMPDIR') ?: '/tmp';
        // A new temporary file is real, since an extension may go on to open it.
        $isTemporary = in_array(dirname($path), [rtrim($temporary, '/'), realpath($temporary)], true);

        return isset($this->standIns[$path]) || ! $isTemporary || is_dir($path) || ! $this->places->isNew($path);
    }

    /** Under a folder that was removed or made anew, nothing real shows. */
    private function find(string $path): string
    {
        for ($at = $path; $at !== '/'; $at = dirname($at)) {
            if (isset($this->standIns[$at])) {
                return $at === $path ? $this->standIns[$at] : self::NOWHERE;
            }
        }

        return $path;
    }

    /** The file to change in place of the path. It does not exist if the path does not. */
    private function copy(string $path): string
    {
        $found = $this->find($path);
        if (dirname($found) === $this->store) {
            return $found;
        }
        if (! is_dir($this->find(dirname($path)))) {
            return self::NOWHERE;
        }
        $copy = $this->newName($path);
        // A folder can only have its mode or time changed, which is let go.
        if (is_dir($found)) {
            mkdir($copy);

            return $copy;
        }
        if (is_file($found)) {
            copy($found, $copy);
        }

        return $this->standIns[$path] = $copy;
    }

    private function makeFolder(string $path): bool
    {
        if (! file_exists($this->find(dirname($path)))) {
            $this->makeFolder(dirname($path));
        }

        return mkdir($this->standIns[$path] = $this->newName($path));
    }

    private function remove(string $path): bool
    {
        if (! $this->covers($path)) {
            return is_dir($path) ? rmdir($path) : unlink($path);
        }
        // tempnam() makes a real file, without a wrapper, which must not be left behind.
        if (preg_match('/[A-Za-z0-9]{6}$/D', $path) && is_file($path) && $this->places->isNew($path) && filesize($path) === 0 && fileperms($path) === 0100600) {
            unlink($path);
        }
        $this->standIns[$path] = self::NOWHERE;

        return true;
    }

    private function move(string $from, string $to): bool
    {
        if (! is_dir($this->find($from))) {
            return copy($this->find($from), $this->open($to, 'w')) && $this->remove($from);
        }
        $moved = is_dir($this->find($to)) || ($this->change('mkdir', [$to]) ?? mkdir($to));
        foreach (array_diff($this->entries($from) ?: [], ['.', '..']) as $entry) {
            $moved = $moved && $this->move("$from/$entry", "$to/$entry");
        }

        return $moved && $this->remove($from);
    }

    private function newName(string $path): string
    {
        if (! is_dir($this->store)) {
            mkdir($this->store, 0700, true);
        }

        return "$this->store/".++$this->made.'-'.substr(basename($path), -100);
    }
}
