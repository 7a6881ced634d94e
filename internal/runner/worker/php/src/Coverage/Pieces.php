<?php

declare(strict_types=1);

namespace Probe\Worker\Coverage;

use SebastianBergmann\CodeCoverage\CodeCoverage;
use UnexpectedValueException;

/**
 * Turns coverage into pieces that hold in any checkout, and back.
 *
 * A piece is `{tests: [[id, details]], files: [[path, hash, {line: hits}]]}`. Hits are positions
 * in `tests`, or null for dead code. Paths are relative to the project.
 */
final class Pieces
{
    /** @var array<string, string> */
    private array $hashes = [];

    public function __construct(private readonly string $root) {}

    /** @return array{tests: list<array{string, mixed}>, files: list<array{string, string, object}>} what was gathered since the last call */
    public function take(CodeCoverage $coverage): array
    {
        $data = $coverage->getData(true);
        $tests = $coverage->getTests();
        $positions = array_flip(array_keys($tests));
        $ids = self::numbersTests($data) ? $data->testIds() : null;
        $files = [];
        foreach ($data->lineCoverage() as $file => $lines) {
            foreach (array_filter($lines) as $line => $hits) {
                $lines[$line] = [];
                foreach ($hits as $key => $value) {
                    $lines[$line][] = $positions[$ids === null ? $value : $ids[$key]];
                }
            }
            $files[] = [$this->relative($file), $this->hash($file), (object) $lines];
        }
        $coverage->clear();

        return ['tests' => array_map(static fn (int|string $id, mixed $details): array => ["$id", $details], array_keys($tests), array_values($tests)), 'files' => $files];
    }

    /**
     * @param  iterable<array<string, mixed>>  $pieces
     *
     * @throws UnexpectedValueException with the path of a file that is not the one that was measured
     */
    public function restore(CodeCoverage $coverage, iterable $pieces): void
    {
        $tests = $numbers = $merged = [];
        foreach ($pieces as $piece) {
            $own = [];
            foreach ($piece['tests'] as [$id, $details]) {
                $tests[$id] = $details;
                $own[] = $numbers[$id] ??= count($numbers);
            }
            foreach ($piece['files'] as [$path, $hash, $lines]) {
                $file = (string) realpath("$this->root/$path");
                if ($file === '' || $this->hash($file) !== $hash) {
                    throw new UnexpectedValueException($path);
                }
                $merged[$file] ??= [];
                self::addLines($merged[$file], $lines, $own);
            }
        }

        $data = $coverage->getData(true);
        $ids = array_map(strval(...), array_keys($numbers));
        if (self::numbersTests($data)) {
            $data->setTestIds($ids);
        }
        foreach (array_keys($merged) as $file) {
            ksort($merged[$file]);
            foreach (self::numbersTests($data) ? [] : array_filter($merged[$file]) as $line => $hits) {
                $merged[$file][$line] = array_map(static fn (int $number): string => $ids[$number], array_keys($hits));
            }
        }
        $data->setLineCoverage($merged);
        $coverage->setTests($tests);
    }

    /**
     * As in the library's own merge, a hit beats dead code, which beats a line that did not run.
     *
     * @param  array<int, array<int, int>|null>  $merged
     * @param  array<int, list<int>|null>  $lines
     * @param  list<int>  $numbers
     */
    private static function addLines(array &$merged, array $lines, array $numbers): void
    {
        foreach ($lines as $line => $hits) {
            if (! array_key_exists($line, $merged) || ($hits === null && $merged[$line] === [])) {
                $merged[$line] = $hits === null ? null : [];
            }
            foreach ($hits ?? [] as $position) {
                $merged[$line][$numbers[$position]] = 1;
            }
        }
    }

    /** Later versions of the library key a line's hits by a test's number. Earlier ones list ids. */
    private static function numbersTests(object $data): bool
    {
        return method_exists($data, 'testIds');
    }

    private function hash(string $file): string
    {
        return $this->hashes[$file] ??= is_file($file) ? (string) hash_file('xxh3', $file) : '';
    }

    private function relative(string $file): string
    {
        for ($base = $this->root, $up = ''; ! str_starts_with($file, $prefix = rtrim($base, '/').'/') && $base !== '/'; $up .= '../') {
            $base = dirname($base);
        }

        return $up.substr($file, strlen($prefix));
    }
}
