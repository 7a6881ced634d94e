<?php

declare(strict_types=1);

namespace Probe\Worker\Confine;

use Error;

/**
 * Keeps a mutant from deleting, moving or overwriting a file of the user's, starting a program or reaching a service, unless the
 * unmutated code does the same. Tests need the real ones, so this refuses where an Overlay would redirect.
 * It reports through files, which an isolated test can write too.
 */
final class Guard implements Gate
{
    /** Laravel's caches, which it makes again. */
    private const CACHES = '#/(storage/framework|bootstrap/cache)/(?!(.*/)?\.gitignore$)#';

    /** Stands for every request through PHP's own streams, whose stand-in cannot let one pass. */
    private const STREAMS = 'streams';

    /** @var array<string, bool> whether each path was new when first seen, since a touch or an append makes any file look so */
    private array $new = [];

    /** @var array<string, true> the paths whose content has been noted */
    private array $noted = [];

    /** It is false until the mutant is loaded, since until then nothing can differ from a plain run. */
    public bool $isOn = false;

    /**
     * @param  array<string, mixed>|null  $allowed  has as keys the paths that the unmutated code changes. With null, its paths and attempts are being listed
     * @param  list<string>  $known  the attempts that it makes. A line break in one stands for a part that differs from run to run
     */
    public function __construct(private readonly Places $places, private readonly string $scratch, private readonly ?array $allowed, private readonly array $known) {}

    public function attempt(Attempt $attempt): void
    {
        if (! $attempt->onlyReads) {
            $this->vetAttempt((string) preg_replace('/[^ -~]/', '?', "$attempt->kind $attempt->detail"), $attempt);
        }
    }

    /** Refuses requests through PHP's own streams, until the unmutated code has been seen to make one. */
    public function guardStreams(): void
    {
        if (in_array(self::STREAMS, $this->known, true)) {
            return;
        }
        RefusingStream::refuseWith(function (Attempt $attempt): never {
            $this->vetAttempt(self::STREAMS, $attempt);

            throw new Error('Probe will run this again with the request allowed');
        });
    }

    public function open(string $path, string $mode): string
    {
        if ($path !== '' && ($mode[0] !== 'r' || str_contains($mode, '+'))) {
            $real = Places::real($path);
            $this->isNew($real);
            $this->noteContent($real);
            if (! file_exists($real) || ! in_array($mode[0], ['a', 'x'], true)) {
                $this->vet($real);
            }
        }

        return $path;
    }

    /** What an extension does with a file cannot be seen, so opening one counts as changing it. */
    public function openNatively(string $path): null
    {
        $real = Places::real($path);
        $this->isNew($real);
        $this->vet($real);

        return null;
    }

    public function entries(string $folder): array|false
    {
        return scandir($folder, SCANDIR_SORT_NONE);
    }

    public function change(string $operation, array $paths): ?bool
    {
        foreach (in_array($operation, ['unlink', 'rename'], true) ? $paths : [] as $path) {
            $this->noteContent(Places::entry($path));
            $this->vet(Places::entry($path));
        }

        return null;
    }

    /** Notes what a file of the project held before the unmutated code first changed it. The runner then sees which are put back. */
    private function noteContent(string $path): void
    {
        if ($this->allowed !== null || isset($this->noted[$path])) {
            return;
        }
        $this->noted[$path] = true;
        $isProjects = str_starts_with($path, "{$this->places->root}/") && ! $this->places->isDisposable($path) && ! $this->isCache($path);
        if ($isProjects && is_file($path) && ! is_link($path)) {
            file_put_contents("$this->scratch/guard.before", hash_file('xxh128', $path)." $path\0", FILE_APPEND);
        }
    }

    private function vet(string $path): void
    {
        if (! $this->isOn || $this->places->isDisposable($path)) {
            return;
        }
        if ($this->allowed === null) {
            file_put_contents("$this->scratch/guard.changed", "$path\0", FILE_APPEND);
        } elseif (! $this->mayChange($path)) {
            $this->refuse("change $path");
        }
    }

    private function vetAttempt(string $text, Attempt $attempt): void
    {
        if ($this->allowed === null) {
            file_put_contents("$this->scratch/guard.attempts", "$text\0", FILE_APPEND);
        } elseif (! $this->isKnown($text)) {
            $this->refuse($attempt->action);
        }
    }

    private function isKnown(string $text): bool
    {
        foreach ($this->known as $pattern) {
            $ends = explode("\n", $pattern);
            if (count($ends) === 1 ? $text === $pattern : str_starts_with($text, $ends[0]) && str_ends_with($text, $ends[1])) {
                return true;
            }
        }

        return false;
    }

    private function refuse(string $action): never
    {
        // The test may catch the error, and the attempt must still count.
        if (! is_file("$this->scratch/guard.refused")) {
            file_put_contents("$this->scratch/guard.refused", $action);
        }

        throw new Error("Probe did not let a mutant $action");
    }

    private function mayChange(string $path): bool
    {
        if (isset($this->allowed[$path])) {
            return true;
        }
        if (is_link($path) || ! is_dir($path)) {
            return $this->isNew($path) || $this->isCache($path);
        }
        foreach (array_diff(scandir($path) ?: [], ['.', '..']) as $entry) {
            if (! $this->mayChange("$path/$entry")) {
                return false;
            }
        }

        return true;
    }

    private function isCache(string $path): bool
    {
        return str_starts_with($path, "{$this->places->root}/") && preg_match(self::CACHES, substr($path, strlen($this->places->root)));
    }

    private function isNew(string $path): bool
    {
        return $this->new[$path] ??= $this->places->isNew($path);
    }
}
