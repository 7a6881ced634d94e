<?php

declare(strict_types=1);

namespace Probe\Worker\Confine;

use Error;

/**
 * Keeps a mutant from deleting, moving or overwriting a file of the user's that the unmutated code leaves alone. Tests need
 * their real files, so this refuses where an Overlay would redirect. It reports through files, which an isolated test can write too.
 */
final class Guard implements Gate
{
    /** Laravel's caches, which it makes again. */
    private const CACHES = '#/(storage/framework|bootstrap/cache)/(?!(.*/)?\.gitignore$)#';

    /** @var array<string, bool> whether each path was new when first seen, since a touch or an append makes any file look so */
    private array $new = [];

    /** @param array<string, mixed>|null $allowed has as keys the paths that the unmutated code changes. With null, those are being listed */
    public function __construct(private readonly Places $places, private readonly string $scratch, private readonly ?array $allowed) {}

    public function open(string $path, string $mode): string
    {
        if ($path !== '' && ($mode[0] !== 'r' || str_contains($mode, '+'))) {
            $real = realpath($path) ?: self::entry($path);
            $this->isNew($real);
            if (! file_exists($real) || ! in_array($mode[0], ['a', 'x'], true)) {
                $this->vet($real);
            }
        }

        return $path;
    }

    public function entries(string $folder): array|false
    {
        return scandir($folder, SCANDIR_SORT_NONE);
    }

    public function change(string $operation, array $paths): ?bool
    {
        foreach (in_array($operation, ['unlink', 'rename'], true) ? $paths : [] as $path) {
            $this->vet(self::entry($path));
        }

        return null;
    }

    private function vet(string $path): void
    {
        if ($this->places->isDisposable($path)) {
            return;
        }
        if ($this->allowed === null) {
            file_put_contents("$this->scratch/guard.changed", "$path\0", FILE_APPEND);
        } elseif (! $this->mayChange($path)) {
            // The test may catch the error, and the attempt must still count.
            is_file("$this->scratch/guard.refused") || file_put_contents("$this->scratch/guard.refused", $path);

            throw new Error("Probe kept a mutant from changing $path");
        }
    }

    private function mayChange(string $path): bool
    {
        if (isset($this->allowed[$path])) {
            return true;
        }
        if (is_link($path) || ! is_dir($path)) {
            return $this->isNew($path) || (str_starts_with($path, "{$this->places->root}/") && preg_match(self::CACHES, substr($path, strlen($this->places->root))));
        }
        foreach (array_diff(scandir($path) ?: [], ['.', '..']) as $entry) {
            if (! $this->mayChange("$path/$entry")) {
                return false;
            }
        }

        return true;
    }

    private function isNew(string $path): bool
    {
        return $this->new[$path] ??= $this->places->isNew($path);
    }

    /** The path's own entry in its real folder: a link is not followed. */
    private static function entry(string $path): string
    {
        $path = Places::clean($path);

        return rtrim(realpath(dirname($path)) ?: dirname($path), '/').'/'.basename($path);
    }
}
