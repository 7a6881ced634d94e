<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared;

use Closure;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Record\FileStream;
use SplFileInfo;

/**
 * Keeps the folder listings of Laravel's Filesystem within a fork. Packages list their icons, pages
 * and components at every boot, which costs several system calls for each file. Adding, removing or
 * renaming an entry changes its folder's ctime, so one stat of each folder shows that a listing holds.
 */
final class Listings
{
    private const FILESYSTEM = 'Illuminate\Filesystem\Filesystem';

    /** @var array<string, array{stamps: array<string, list<int>>, result: array<mixed>}> by call */
    private array $kept = [];

    public function __construct(Hooks $hooks, private readonly StoredIcons $icons)
    {
        foreach (['files' => false, 'allFiles' => true] as $method => $recursive) {
            $hooks->around(self::FILESYSTEM, $method, fn (Closure $original, array $arguments, object $filesystem): mixed => $this->list($original, $arguments, $filesystem, $recursive), required: false);
        }
        $hooks->around('BladeUI\Icons\IconsManifest', 'build', $this->nameIcons(...), required: false);
    }

    /** @param list<mixed> $arguments */
    private function list(Closure $original, array $arguments, object $filesystem, bool $recursive): mixed
    {
        // A subclass or a mock may answer otherwise.
        if ($filesystem::class !== self::FILESYSTEM || ! self::isPlainCall($arguments)) {
            return $original(...$arguments);
        }
        $stamp = static fn (): ?array => Stamps::ofFolder($arguments[0], $recursive);

        return self::copies($this->keep([$arguments, $recursive], $stamp, static fn (): array => $original(...$arguments)));
    }

    /**
     * Blade Icons, which Filament uses, derives a name from each of thousands of paths.
     *
     * @param  list<mixed>  $arguments
     */
    private function nameIcons(Closure $original, array $arguments, object $manifest): mixed
    {
        $sets = $arguments[0];
        $folders = array_merge(...array_map(array_values(...), array_column($sets, 'paths')));
        $filesystem = (fn (): ?object => $this->filesystem ?? null)->call($manifest);
        $isPlain = array_filter($folders, static fn (mixed $folder): bool => self::isPlainCall([$folder])) === $folders;
        if (! $isPlain || get_debug_type($filesystem) !== self::FILESYSTEM || array_filter(array_column($sets, 'disk')) !== []) {
            return $original($sets);
        }

        $call = [array_keys($sets), array_column($sets, 'paths')];
        $build = static fn (): array => $original($sets);
        $stamp = fn (): ?array => $this->icons->stampsOf($call) ?? Stamps::ofTrees($folders);

        return $this->keep($call, $stamp, fn (?array $stamps): array => $stamps === null ? $build() : $this->icons->get($call, $stamps, $manifest, $build));
    }

    /**
     * Runs work that depends only on the entries of some folders, unless it has run since they last changed.
     *
     * @param  list<mixed>  $arguments  tell one call from another
     * @param  Closure(): (array<string, list<int>>|null)  $stamp  gives the folders' stamps
     * @param  Closure(array<string, list<int>>|null): array<mixed>  $work  takes the folders' stamps, if they can vouch for its result
     * @return array<mixed>
     */
    private function keep(array $arguments, Closure $stamp, Closure $work): array
    {
        // A trace must hold every path that its work touches.
        $observed = FileStream::observed();
        if ($observed?->isTracing()) {
            return $work(null);
        }
        // The recorder needs only the first listing of a folder, but one while it is off or `bootOnly` does not count for later.
        $call = serialize([$arguments, $observed?->bootOnly]);
        $kept = $this->kept[$call] ?? null;
        if ($kept !== null && FileStream::unseen(static fn (): bool => Stamps::hold($kept['stamps']))) {
            return $kept['result'];
        }

        // The stamps come first, so that a change during the listing voids it.
        $stamps = FileStream::unseen($stamp);
        $result = $work($stamps);
        if ($stamps !== null) {
            $this->kept[$call] = ['stamps' => $stamps, 'result' => $result];
        }

        return $result;
    }

    /**
     * Whether the call names one folder by its absolute path, and at most asks for hidden files too.
     *
     * @param  list<mixed>  $arguments
     */
    private static function isPlainCall(array $arguments): bool
    {
        return count($arguments) <= 2 && is_string($arguments[0]) && str_starts_with($arguments[0], '/') && is_bool($arguments[1] ?? false);
    }

    /**
     * Each caller gets objects of its own, as from a real listing.
     *
     * @param  array<SplFileInfo>  $files
     * @return array<SplFileInfo>
     */
    private static function copies(array $files): array
    {
        foreach ($files as $at => $file) {
            $files[$at] = clone $file;
        }

        return $files;
    }
}
