<?php

declare(strict_types=1);

namespace Probe\Worker\Laravel;

use BackedEnum;
use Closure;
use FilesystemIterator;
use Illuminate\Filesystem\Filesystem;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Record\FileStream;
use RecursiveDirectoryIterator;
use RecursiveIteratorIterator;
use UnitEnum;

/** Gives the slot its own of what Laravel keeps in `storage/framework`: maintenance mode, the file cache, sessions, compiled views and persistent fake disks. */
final class FrameworkStorage
{
    /** They go to the fork's scratch folder, so a test that dies does not leave the app down. */
    private const MAINTENANCE = ['down', 'maintenance.php'];

    private const MARK = '/framework/';

    /** @var array<string, true> the folders under `storage/framework` that the slot has its own of */
    private array $folders = ['cache/data' => true, 'sessions' => true];

    /** The present app's `storage/framework/`. */
    private string $framework = '';

    private function __construct(private readonly string $scratch, private readonly string $views, private readonly string $call) {}

    /** @param string $call the id of the call, or '' for a fork that must find nothing that another has cached */
    public static function install(Hooks $hooks, AppPaths $paths, string $scratch, string $call): void
    {
        $storage = new self($scratch, (string) getenv('VIEW_COMPILED_PATH'), $call);
        // Laravel makes the other folders as it needs them.
        if (! is_dir($storage->own('sessions'))) {
            @mkdir($storage->own('sessions'), 0700, true);
        }
        $paths->moves[] = $storage->moved(...);
        $hooks->around('Illuminate\Foundation\Bootstrap\RegisterProviders', 'bootstrap', $storage->boot(...));
        $hooks->around('Illuminate\Support\Facades\Storage', 'persistentFake', $storage->persistentFake(...), required: false);
    }

    /** @param list<mixed> $arguments */
    private function boot(Closure $original, array $arguments): void
    {
        $app = $arguments[0];
        if ($this->framework === '') {
            FileStream::unseen($this->expireCache(...));
        }
        $this->framework = $app->storagePath().self::MARK;
        $moves = ['session.files' => $this->moved(...)];
        foreach (array_keys((array) $app['config']->get('cache.stores')) as $store) {
            $moves += array_fill_keys(["cache.stores.$store.path", "cache.stores.$store.lock_path"], $this->movedStore(...));
        }
        foreach ($moves as $key => $move) {
            $path = $app['config']->get($key);
            $moved = is_string($path) ? $move($path) : null;
            if ($moved !== null) {
                $app['config']->set($key, $moved);
            }
        }
        $original(...$arguments);
    }

    /** A cached value hides the code that made it. That may have been edited since an earlier call, and a record must have it. */
    private function expireCache(): void
    {
        $note = $this->own('cached-in-call');
        if ($this->call !== '' && is_file($note) && file_get_contents($note) === $this->call) {
            return;
        }
        if (is_dir($this->own('cache'))) {
            $entries = new RecursiveDirectoryIterator($this->own('cache'), FilesystemIterator::SKIP_DOTS | FilesystemIterator::CURRENT_AS_PATHNAME);
            foreach (new RecursiveIteratorIterator($entries, RecursiveIteratorIterator::CHILD_FIRST) as $entry) {
                if (is_dir($entry) && ! is_link($entry)) {
                    @rmdir($entry);
                } else {
                    @unlink($entry);
                }
            }
        }
        @file_put_contents($note, $this->call);
    }

    /** A store may keep its files anywhere in `storage/framework/cache`. */
    private function movedStore(string $path): ?string
    {
        return str_starts_with("$path/", "{$this->framework}cache/") ? $this->own(substr($path, strlen($this->framework))) : null;
    }

    /**
     * `Storage::fake()` adds TEST_TOKEN to its folder's name, and this does not. The slot's starts with what the project's holds.
     *
     * @param  list<mixed>  $arguments
     */
    private function persistentFake(Closure $original, array $arguments): mixed
    {
        $disk = ($arguments[0] ?? null) ?: config('filesystems.default');
        $folder = 'testing/disks/'.match (true) {
            $disk instanceof BackedEnum => $disk->value,
            $disk instanceof UnitEnum => $disk->name,
            default => $disk,
        };
        $this->folders[$folder] = true;
        FileStream::unseen(fn (): bool => is_dir($this->own($folder)) || (new Filesystem)->copyDirectory($this->framework.$folder, $this->own($folder)));

        return $original(...$arguments);
    }

    private function moved(string $path): ?string
    {
        if ($this->framework === '' || ! str_starts_with($path, $this->framework)) {
            return null;
        }
        $name = substr($path, strlen($this->framework));
        if (in_array($name, self::MAINTENANCE, true)) {
            // An app that is really down is down for a plain run's tests too.
            return file_exists($this->framework.'down') ? null : "$this->scratch/$name";
        }
        // Packages keep their own compiled files there, without a look at `view.compiled`.
        if (str_starts_with("$name/", 'views/')) {
            return $this->views.substr($name, strlen('views'));
        }
        foreach (array_keys($this->folders) as $folder) {
            if (str_starts_with("$name/", "$folder/")) {
                return $this->own($name);
            }
        }

        return null;
    }

    private function own(string $name): string
    {
        return dirname($this->scratch).self::MARK.$name;
    }
}
