<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

use Closure;
use Probe\Worker\Protocol\Slot;

/**
 * The files and folders that one process has used. Only the first use of a path counts, since any later state is
 * the process's own doing. Its methods must be called on PHP's own file:// wrapper.
 */
final class ObservedInputs
{
    /** How much of a file was used: that it is there; that it was included or measured; that it was opened as data. */
    public const FOUND = 1;

    public const LOADED = 2;

    public const READ = 3;

    /** What else a trace can hold: that a folder was listed, and that a path was written, moved or removed. */
    public const LISTED = 0;

    public const CHANGED = -1;

    /** Laravel's own scratch space, which holds nothing that a test is written against. */
    private const SCRATCH = 'storage/logs|storage/framework/(cache$|cache/(data|facade-[^/]*)|sessions|testing|views)|\.phpunit\.cache|\.phpunit\.result\.cache';

    private const NEVER_LISTED = ['.', '..', '.git', '.probe', '.phpunit.cache', '.phpunit.result.cache'];

    /** Whether the app is turning files into its config or routes. A test can depend on those results in place of the files. */
    public bool $bootOnly = false;

    /** Whether changes go to an overlay that will be dropped, so that the real files stay inputs. */
    public bool $dropsChanges = false;

    public bool $doubted = false;

    /** Why the process may have read anything, if it may. */
    public ?string $blind = null;

    /** @var array<string, true> the files of which more was used than their marked code */
    public array $examined = [];

    /** @var (Closure(string, int): void)|null hears of each use of a path, with its level */
    public ?Closure $onUse = null;

    public readonly FormerScripts $formerScripts;

    /** @var array<string, string> the hash of each file that was only added to, from before that */
    private array $appended = [];

    /** @var array<string, array{kind: string, open: int, behind: int, hash?: string}> each path's highest level: `behind` while $bootOnly was set, and `open` otherwise */
    private array $paths = [];

    /** @var array<string, bool> true for those of $paths that only tell which jobs the slot has had before */
    private array $incidental = [];

    /** @var array<string, array{hash: string, entries: list<string>, behind: bool}> */
    private array $listings = [];

    /** @var array<string, bool> each path that this process changed, and whether it was there before */
    private array $changed = [];

    /** @var array<string, string> */
    private array $resolved = [];

    /** @var array<int, array<string, array{string, int}>> the paths of each open trace, with their levels, innermost last */
    private array $traces = [];

    private readonly int $began;

    /** @var array<string, string> the real place of each temporary folder that lies behind a link, as on macOS */
    private array $temporary = [];

    /** @param string $ignored a pattern for the paths that are no input */
    public function __construct(private readonly string $root, private readonly string $ignored, private readonly ?string $slotTemporary = null)
    {
        $this->began = time() - 1;
        $this->formerScripts = new FormerScripts;
        // Not sys_get_temp_dir(), which keeps its first answer, while a test may yet set TMPDIR.
        foreach (array_filter([getenv('TMPDIR'), '/tmp']) as $folder) {
            $real = realpath($folder);
            if ($real !== false && $real !== $folder) {
                $this->temporary[rtrim($folder, '/').'/'] = "$real/";
            }
        }
    }

    public static function of(string $root, Slot $slot): self
    {
        $quote = static fn (string $path): string => preg_quote($path, '#');

        return new self($root, slotTemporary: "$slot->folder/tmp", ignored: sprintf(
            '#^(/dev(?!/shm/)|/proc|/sys|%s(?!/tmp/)|%s|%s|%s/(%s)|.*/pestphp/pest[^/]*/\.temp)(/|$)#',
            $quote($slot->folder), $quote(dirname($slot->prepared)), $quote($slot->analysesFolder), $quote($root), self::SCRATCH,
        ));
    }

    /** @param self::FOUND|self::LOADED|self::READ $level */
    public function look(string $given, int $level): null
    {
        $path = $this->resolved[$given] ?? $this->resolve($given);
        if ($path === '') {
            return null;
        }
        $this->trace($path, $level);
        if ($level >= self::LOADED && str_ends_with($path, '.php')) {
            $this->examined[realpath($path) ?: $path] = true;
        }

        return $this->note($path, $given, $level);
    }

    /** @return list<string> those that were opened as data */
    public function filesRead(): array
    {
        return array_keys(array_filter($this->paths, static fn (array $use): bool => $use['kind'] === 'file' && max($use['open'], $use['behind']) === self::READ));
    }

    /** Notes a script that was included without a word to the wrapper. */
    public function noteIncluded(string $file): void
    {
        $path = $this->resolve($file);
        if ($path !== '') {
            $this->note($path, $file, self::LOADED);
        }
    }

    private function note(string $path, string $given, int $level): null
    {
        if (isset($this->appended[$path])) {
            $this->paths[$path] ??= ['kind' => 'file', 'open' => 0, 'behind' => 0];
            $this->paths[$path]['hash'] = $this->appended[$path];
        } elseif ($this->changed !== [] && $this->isOwn($path)) {
            return null;
        }
        $this->paths[$path] ??= ['kind' => is_file($given) ? 'file' : (is_dir($given) ? 'dir' : (file_exists($given) ? 'special' : 'absent')), 'open' => 0, 'behind' => 0];
        if ($this->slotTemporary !== null && str_starts_with($path, "$this->slotTemporary/") && in_array($this->paths[$path]['kind'], ['dir', 'absent'], true)) {
            $this->noteScratch($path);
        }
        $side = $this->bootOnly ? 'behind' : 'open';
        $this->paths[$path][$side] = max($this->paths[$path][$side], $level);

        return null;
    }

    /**
     * The answer to `is_dir($path) || mkdir($path)` in the slot's temporary folder is no input, and no other checkout has that path.
     * A link may lead from there into the project, so a path that was ever reached through one stays an input.
     */
    private function noteScratch(string $path): void
    {
        $part = $path;
        while ($part !== $this->slotTemporary && ! is_link($part)) {
            $part = dirname($part);
        }
        $this->incidental[$path] = ($this->incidental[$path] ?? true) && $part === $this->slotTemporary;
    }

    /** @param list<string> $entries */
    public function list(string $given, array $entries): void
    {
        $this->look($given, self::FOUND);
        $path = $this->resolve($given);
        if ($path === '' || $this->isOwn($path) || $entries === []) {
            return;
        }
        // Every program writes there, so what it holds is no input. sys_get_temp_dir() would fix its answer for good.
        if (! str_starts_with("$path/", "$this->root/") && realpath($path) === realpath(ini_get('sys_temp_dir') ?: getenv('TMPDIR') ?: '/tmp')) {
            return;
        }
        $this->trace($path, self::LISTED);
        if (! isset($this->listings[$path])) {
            $names = array_fill_keys(array_diff($entries, self::NEVER_LISTED), true);
            foreach ($this->changed as $own => $wasThere) {
                if (dirname($own) === $path) {
                    $names[basename($own)] = $wasThere;
                }
            }
            $names = array_map(strval(...), array_keys(array_filter($names)));
            sort($names, SORT_STRING);
            $this->listings[$path] = ['hash' => hash('xxh128', implode('/', $names)), 'entries' => $names, 'behind' => true];
        }
        $this->listings[$path]['behind'] = $this->listings[$path]['behind'] && $this->bootOnly;
    }

    /** What a file held before counts only if the process goes on to look at it. */
    public function append(string $given): void
    {
        $path = $this->resolve($given);
        if ($path !== '' && ! $this->dropsChanges && ! $this->isOwn($path) && is_file($path)) {
            $this->appended[$path] = self::hash($path);
        }
    }

    public function move(string $given): null
    {
        $path = is_dir($given) ? $this->resolve($given) : '';
        if ($path !== '' && ! $this->isOwn($path)) {
            $this->blind ??= 'it moves a folder';
        }

        return $this->look($given, self::READ);
    }

    /** Called before a path is written, moved or removed, while what was read from it can still be hashed. */
    public function change(string $given, bool $needsFolder = true): void
    {
        clearstatcache();
        $path = $this->resolve($given);
        if ($path === '') {
            return;
        }
        $this->trace($path, self::CHANGED);
        // A folder that is there already stays an input, with all that it holds.
        if ($this->dropsChanges || $this->isOwn($path) || (is_dir($path) && count(scandir($path) ?: []) > 2)) {
            return;
        }
        if ($needsFolder && str_starts_with($path, "$this->root/")) {
            $this->look(dirname($path), self::FOUND);
        }
        if (is_dir($path)) {
            $this->list($path, ['.']);
        }
        $this->changed[$path] = file_exists($path);
        for ($parent = dirname($path); ! file_exists($parent); $parent = dirname($parent)) {
            $this->changed[$parent] = false;
        }
        if (! is_file($path)) {
            return;
        }
        // tempnam() and tmpfile() make a file without a wrapper.
        if (preg_match('#[A-Za-z0-9]{6}$#', $path) && filectime($path) >= $this->began && fileperms($path) === 0100600) {
            $this->changed[$path] = false;
            unset($this->paths[$path], $this->appended[$path]);
        } elseif (isset($this->paths[$path])) {
            $this->paths[$path]['hash'] = self::hash($path);
        }
    }

    /** The name under which a path is noted, or null if it is no input or this process has changed it. */
    public function unchanged(string $given): ?string
    {
        $path = $this->resolve($given);

        return $path === '' || isset($this->appended[$path]) || $this->isOwn($path) ? null : $path;
    }

    public function forget(): void
    {
        [$this->paths, $this->listings, $this->incidental] = [[], [], []];
        $this->doubted = false;
    }

    public function doubt(): void
    {
        $this->doubted = true;
    }

    public function startTrace(): void
    {
        $this->traces[] = [];
    }

    public function isTracing(): bool
    {
        return $this->traces !== [];
    }

    /** @return list<array{string, int}> */
    public function endTrace(): array
    {
        return array_values(array_pop($this->traces) ?? []);
    }

    /**
     * @param  array<string>  $included  opcache may serve a script without a word to the wrapper
     * @return array<string, mixed>
     */
    public function report(array $included): array
    {
        foreach ($included as $file) {
            $seen = $this->paths[$file] ?? null;
            if (max($seen['open'] ?? 0, $seen['behind'] ?? 0) < self::LOADED) {
                $this->noteIncluded($file);
            }
        }
        $paths = [];
        foreach (array_diff_key($this->paths, array_filter($this->incidental)) as $path => $seen) {
            $paths[$path] = $seen['kind'][0].$seen['open'].$seen['behind'].($seen['hash'] ?? '');
        }

        return [
            'paths' => (object) $paths, 'listings' => (object) $this->listings, 'doubted' => $this->doubted,
            'changed' => array_keys($this->changed), 'created' => array_keys($this->changed, false, true),
        ] + $this->formerScripts->report();
    }

    private function trace(string $path, int $level): void
    {
        $this->onUse?->__invoke($path, $level);
        foreach (array_keys($this->traces) as $depth) {
            $this->traces[$depth]["$level $path"] = [$path, $level];
        }
    }

    private static function hash(string $file): string
    {
        return hash_file('xxh128', $file).(fileperms($file) & 0100 ? 'x' : '');
    }

    private function isOwn(string $path): bool
    {
        if (isset($this->changed[$path])) {
            return true;
        }
        while (($path = dirname($path)) !== '/') {
            if (($this->changed[$path] ?? true) === false) {
                return true;
            }
        }

        return false;
    }

    /** An absolute path without dots, or '' for one that is no input. Links stay, so that a new target is noticed. */
    private function resolve(string $given): string
    {
        $absolute = str_starts_with($given, '/');
        $path = $absolute ? $given : getcwd()."/$given";
        if (str_contains($path, '/.') || str_contains($path, '//') || str_ends_with($path, '/')) {
            $clean = '';
            foreach (explode('/', $path) as $part) {
                $clean = match ($part) {
                    '', '.' => $clean,
                    '..' => rtrim(dirname(realpath($clean ?: '/') ?: $clean), '/'),
                    default => "$clean/$part",
                };
            }
            $path = $clean ?: '/';
        }
        // PHP names a script by its real path, and the process's own must be known under that name.
        foreach ($this->temporary as $link => $real) {
            if (str_starts_with($path, $link)) {
                $path = $real.substr($path, strlen($link));
                break;
            }
        }
        $path = $given === '' || str_contains($given, "\0") || preg_match($this->ignored, $path) ? '' : $path;

        return $absolute ? $this->resolved[$given] = $path : $path;
    }
}
