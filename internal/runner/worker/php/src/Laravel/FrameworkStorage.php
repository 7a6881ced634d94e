<?php

declare(strict_types=1);

namespace Probe\Worker\Laravel;

use BackedEnum;
use Closure;
use Illuminate\Filesystem\Filesystem;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Record\FileStream;
use UnitEnum;

/** Gives the slot its own of what Laravel keeps in `storage/framework`: maintenance mode, the file cache, sessions, compiled views and persistent fake disks. */
final class FrameworkStorage
{
    /** They go to the fork's scratch folder, so a test that dies does not leave the app down. */
    private const MAINTENANCE = ['down', 'maintenance.php'];

    private const SETTINGS = ['cache.stores.file.path', 'cache.stores.file.lock_path', 'session.files'];

    private const MARK = '/framework/';

    /** @var array<string, true> the folders under `storage/framework` that the slot has its own of */
    private array $folders = ['cache/data' => true, 'sessions' => true];

    /** The present app's `storage/framework/`. */
    private string $framework = '';

    private function __construct(private readonly string $scratch, private readonly string $views) {}

    public static function install(Hooks $hooks, AppPaths $paths, string $scratch): void
    {
        $storage = new self($scratch, (string) getenv('VIEW_COMPILED_PATH'));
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
        $this->framework = $app->storagePath().self::MARK;
        foreach (self::SETTINGS as $key) {
            $path = $app['config']->get($key);
            $moved = is_string($path) ? $this->moved($path) : null;
            if ($moved !== null) {
                $app['config']->set($key, $moved);
            }
        }
        $original(...$arguments);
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
