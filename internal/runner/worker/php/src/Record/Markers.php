<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

use Composer\Autoload\ClassLoader;
use Probe\Worker\Hook\SourceStream;
use Probe\Worker\Process\Declarations;
use ReflectionClass;
use ReflectionClassConstant;
use ReflectionFunctionAbstract;
use ReflectionProperty;

/**
 * Gives a recording fork the project's classes with a marker at the start of each body, so that a test can depend on
 * those that it entered. The text comes through a private scheme: it never reaches opcache, another fork or
 * anything that reads the file, and every line keeps its number. A file that is loaded in any other way is recorded whole.
 *
 * @phpstan-type Marks array{hash: string, starts: list<int>, entered: list<int>}
 * @phpstan-type Trace array{marked: array<string, Marks>, plain: array<string, true>, documented: array<string, true>}
 */
final class Markers
{
    /** @var array<string, array{hash: string, starts: list<int>}> each file that ran with markers, here or for prepared state */
    private array $marked = [];

    /** @var array<string, true> the files that this process has loaded with markers */
    private array $served = [];

    /** @var array<string, true> the files that prepared state ran without markers, or with another content */
    private array $plain = [];

    /** @var array<string, true> the files whose docblocks were read */
    private array $documented = [];

    /** Whether a docblock was read that may be of any file. */
    private bool $anyDocumented = false;

    private readonly string $vendor;

    private readonly ContentCache $starts;

    /** @param list<string> $watched the scripts whose includes the file:// wrapper must see */
    public function __construct(
        private readonly string $root,
        string $vendor,
        string $cacheDir,
        private readonly ObservedInputs $observed,
        private readonly array $watched,
        private readonly ?Lookups $lookups,
    ) {
        $this->vendor = realpath($vendor).'/';
        $this->starts = new ContentCache("$cacheDir/bodies");
    }

    /** Takes the place of the function with which Composer includes a class. */
    public function install(): void
    {
        $loader = new ReflectionClass(ClassLoader::class);
        if (! $loader->hasProperty('includeFile') || self::linesAreWatched()) {
            return;
        }
        $plain = $loader->getStaticPropertyValue('includeFile');
        $loader->setStaticPropertyValue('includeFile', function (string $given) use ($plain): void {
            $file = (string) realpath($given);
            $source = match (true) {
                $this->mayMark($file) => FileStream::unseen(fn (): ?string => $this->serve($file)),
                $this->lookups !== null && ! $this->isOwn($file) => FileStream::unseen(fn (): ?string => $this->withLookups($file)),
                default => null,
            };
            if ($source === null) {
                $plain($given);
            } else {
                SourceStream::requireAs($file, $source);
            }
        });
    }

    public function hasServed(string $file): bool
    {
        return isset($this->served[$file]);
    }

    /** No outline covers docblocks, so a file counts whole once one of its own is read. */
    public function readDocblockOf(object $subject): void
    {
        $files = match (true) {
            $subject instanceof ReflectionClass, $subject instanceof ReflectionFunctionAbstract => [$subject->getFileName()],
            $subject instanceof ReflectionProperty, $subject instanceof ReflectionClassConstant => Symbol::filesOf($subject->getDeclaringClass()),
            default => [],
        };
        $this->documented += array_fill_keys(array_filter($files), true);
    }

    public function readAnyDocblock(): void
    {
        $this->anyDocumented = true;
    }

    /**
     * All that was entered so far counts, since earlier code may have left a result that the traced work used.
     *
     * @return Trace what a process must replay() to reuse this one's work
     */
    public function trace(): array
    {
        return ['marked' => $this->marks(), 'plain' => $this->ranPlain(), 'documented' => $this->documented()];
    }

    /** @param Trace $trace */
    public function replay(array $trace): void
    {
        $this->plain += $trace['plain'];
        $this->documented += $trace['documented'];
        foreach ($trace['marked'] as $file => $marks) {
            $this->note($file, $marks['hash'], $marks['starts']);
            Entered::one()->bodies[$marks['hash']] ??= [];
            Entered::one()->bodies[$marks['hash']] += array_fill_keys($marks['entered'], true);
        }
    }

    /** @return array<string, array<string, mixed>> the files of which nothing ran without markers */
    public function report(): array
    {
        $examined = $this->documented() + $this->observed->examined;
        $report = [];
        foreach (array_diff_key($this->marks(), $this->ranPlain()) as $file => $marks) {
            $report[$file] = $marks + ['examined' => isset($examined[$file])];
        }

        return $report;
    }

    /** Xdebug would step into the markers, or trace them. Coverage is measured only by a job that has none. */
    private static function linesAreWatched(): bool
    {
        return function_exists('xdebug_info') && array_diff((array) xdebug_info('mode'), ['develop', 'coverage']) !== [];
    }

    private function mayMark(string $file): bool
    {
        return $this->isOwn($file) && preg_match('/(?<!Test)\.php$/D', $file) && ! in_array($file, $this->watched, true);
    }

    private function isOwn(string $file): bool
    {
        return str_starts_with($file, "$this->root/") && ! str_starts_with($file, $this->vendor);
    }

    /** The text to compile, or null if the file is to load as it is. */
    private function serve(string $file): ?string
    {
        $source = is_file($file) && is_readable($file) ? (string) file_get_contents($file) : '';
        $hash = hash('xxh128', $source);
        $starts = $source === '' ? null : $this->startsIn($source);
        if ($starts === null) {
            return null;
        }
        $this->observed->noteIncluded($file);
        $this->served[$file] = true;
        $this->note($file, $hash, array_keys($starts));
        [$marked, $copied] = ['', 0];
        foreach (array_keys($starts) as $number => $start) {
            $marked .= substr($source, $copied, $start - $copied).' \\'.Entered::class."::at('$hash', $number)".($starts[$start] ? ' ?? ' : '; ');
            $copied = $start;
        }
        $marked .= substr($source, $copied);

        return FileStream::$rewrite?->__invoke($file, $marked) ?? $marked;
    }

    /** A package's class is served too, if it looks for methods. Opcache then keeps its plain text for other forks. */
    private function withLookups(string $file): ?string
    {
        $needsTaps = is_file($file) && is_readable($file) && $this->lookups?->needsTaps($file);

        return $needsTaps ? FileStream::$rewrite?->__invoke($file, (string) file_get_contents($file)) : null;
    }

    /** @return array<int, bool>|null null for a file that does more than declare classes, which could not be compiled on trial without running it */
    private function startsIn(string $source): ?array
    {
        return $this->starts->get($source, static fn (): ?array => @Declarations::areAllOf($source) ? BodyStarts::in($source) : null);
    }

    /** @param list<int> $starts */
    private function note(string $file, string $hash, array $starts): void
    {
        $this->marked[$file] ??= ['hash' => $hash, 'starts' => $starts];
        if ($this->marked[$file]['hash'] !== $hash) {
            $this->plain[$file] = true;
        }
    }

    /** @return array<string, Marks> */
    private function marks(): array
    {
        return array_map(static fn (array $marks): array => $marks + ['entered' => array_keys(Entered::one()->bodies[$marks['hash']] ?? [])], $this->marked);
    }

    /** @return array<string, true> */
    private function ranPlain(): array
    {
        return $this->plain + array_fill_keys(array_filter(get_included_files(), fn (string $file): bool => $this->isOwn($file) && ! $this->hasServed($file)), true);
    }

    /** @return array<string, true> */
    private function documented(): array
    {
        return $this->anyDocumented ? array_fill_keys(array_keys($this->marked), true) : $this->documented;
    }
}
