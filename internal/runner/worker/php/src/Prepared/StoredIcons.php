<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared;

use Closure;
use Probe\Worker\Process\Declarations;
use Probe\Worker\Protocol\Setup;
use Probe\Worker\Protocol\Slot;
use Probe\Worker\Record\FileStream;
use Probe\Worker\Record\ObservedInputs;
use ReflectionClass;

/**
 * Keeps the names of Blade Icons for a slot's later forks, since to list them takes about as long as a small file's tests.
 * Those forks load the classes that the listing loaded, and have its folders as inputs.
 *
 * @phpstan-type Entry array{folders: array<string, list<int>>, scripts: array<string, list<int>>, classes: list<string>, names: array<mixed>}
 */
final class StoredIcons
{
    /** The scripts that turn folders into names, and that may have been loaded for other work. */
    private const LISTERS = '#/(finder/.*|IconsManifest|Filesystem|Str|Stringable)\.php$#i';

    /** @var array<string, Entry> by its file, the entry that the last stampsOf() found to hold */
    private array $found = [];

    public function __construct(private readonly Setup $setup, private readonly Slot $slot) {}

    /**
     * It must follow stampsOf() for the same call, which reads the stored names.
     *
     * @param  list<mixed>  $call  the sets and their paths
     * @param  array<string, list<int>>  $folders  the present stamp of each folder that the work lists
     * @param  Closure(): array<mixed>  $build
     * @return array<mixed>
     */
    public function get(array $call, array $folders, object $manifest, Closure $build): array
    {
        // The project's own code may be mutated, or have markers. An overlay has files that no stamp shows.
        if (FileStream::$overlay !== null || ! str_starts_with((string) (new ReflectionClass($manifest))->getFileName(), $this->setup->vendorPrefix())) {
            return $build();
        }
        $file = $this->fileOf($call);
        $entry = $this->found[$file] ?? null;
        if ($entry !== null && $entry['folders'] === $folders) {
            array_map(class_exists(...), $entry['classes']);
            $observed = FileStream::observed();
            if ($observed !== null) {
                FileStream::unseen(static fn (): null => self::noteListed(array_keys($folders), $observed));
            }

            return $entry['names'];
        }

        [$declared, $included] = [Declarations::soFar(), get_included_files()];
        $names = $build();
        $classes = array_values(array_diff(Declarations::soFar(), $declared));
        $scripts = [...array_diff(get_included_files(), $included), ...preg_grep(self::LISTERS, $included) ?: []];
        FileStream::unseen(static function () use ($file, $folders, $scripts, $classes, $names): void {
            $entry = ['folders' => $folders, 'scripts' => Stamps::of($scripts), 'classes' => $classes, 'names' => $names];
            if ($entry['scripts'] !== null && @file_put_contents("$file.new", $text = serialize($entry)) === strlen($text)) {
                rename("$file.new", $file);
            }
        });

        return $names;
    }

    /**
     * The stamps of the stored call's folders, if they still hold. That spares a look at each icon. It must be used on PHP's own file:// wrapper.
     *
     * @param  list<mixed>  $call
     * @return array<string, list<int>>|null
     */
    public function stampsOf(array $call): ?array
    {
        $file = $this->fileOf($call);
        $entry = self::read($file);
        $this->found = $entry === null ? [] : [$file => $entry];

        return $entry['folders'] ?? null;
    }

    /** @param list<mixed> $call */
    private function fileOf(array $call): string
    {
        return "{$this->slot->hooks}/icons-".hash('xxh128', serialize([$call, $this->setup->packages]));
    }

    /** @return Entry|null null unless its scripts and folders are as they were */
    private static function read(string $file): ?array
    {
        /** @var Entry|false|null $entry */
        $entry = is_file($file) ? unserialize((string) file_get_contents($file), ['allowed_classes' => false]) : null;

        return is_array($entry) && Stamps::hold($entry['scripts']) && Stamps::hold($entry['folders']) ? $entry : null;
    }

    /** @param list<string> $folders */
    private static function noteListed(array $folders, ObservedInputs $observed): null
    {
        foreach ($folders as $folder) {
            $entries = scandir($folder, SCANDIR_SORT_NONE) ?: [];
            $observed->list($folder, $entries);
            foreach (array_diff($entries, ['.', '..']) as $name) {
                $observed->look("$folder/$name", ObservedInputs::FOUND);
            }
        }

        return null;
    }
}
