<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Probe\Worker\Record\Markers;
use ReflectionFunction;

/** The lines of some of the project's files that cannot have run so far: methods whose markers were not reached, and functions that only idle code names. */
final class IdleCode
{
    /** @var array<string, array{starts: list<int>, entered: list<int>}> the files of which nothing ran without markers */
    private readonly array $marked;

    /** @var array<string, array<int, bool>> by file, each line of a method, and whether all methods on it are idle */
    private array $lines = [];

    /** @var array<string, bool> whether each function is idle, as far as that was asked */
    private array $functions = [];

    /** @param list<string> $files all that may have called a function */
    public function __construct(private readonly Sources $sources, private readonly array $files, ?Markers $markers)
    {
        $trace = $markers?->trace();
        $this->marked = $trace === null ? [] : array_diff_key($trace['marked'], $trace['plain']);
    }

    public function has(string $file, int $line): bool
    {
        if (! isset($this->marked[$file])) {
            $around = $this->functionsAround($file, $line);

            return $around !== [] && array_filter($around, $this->isIdleFunction(...)) === $around;
        }
        $this->lines[$file] ??= $this->linesOf($file);

        return $this->lines[$file][$line] ?? false;
    }

    /** @return list<string> the short names of the functions whose bodies hold the line. Their first and last line may be shared with other code */
    private function functionsAround(string $file, int $line): array
    {
        $functions = array_map(static fn (string $name): ReflectionFunction => new ReflectionFunction($name), get_defined_functions()['user']);
        $holds = static fn (ReflectionFunction $function): bool => $function->getFileName() === $file && $function->getStartLine() < $line && $line < $function->getEndLine();

        return array_values(array_map(static fn (ReflectionFunction $function): string => $function->getShortName(), array_filter($functions, $holds)));
    }

    private function isIdleFunction(string $name): bool
    {
        if (! isset($this->functions[$name])) {
            // One that is reached again while it is being looked at counts as used.
            $this->functions[$name] = false;
            $use = '/\bfunction(?:\s+|_exists\s*\(\s*[\'"][\w\\\\]*?)'.preg_quote($name, '/').'\b(*SKIP)(*FAIL)|\b'.preg_quote($name, '/').'\b/i';
            $this->functions[$name] = $this->sources->find($this->files, $use, $this) === null;
        }

        return $this->functions[$name];
    }

    /** @return array<int, bool> */
    private function linesOf(string $file): array
    {
        ['starts' => $starts, 'entered' => $entered] = $this->marked[$file];
        $source = (string) file_get_contents($file);
        $enteredLines = array_map(static fn (int $body): int => substr_count(substr($source, 0, $starts[$body]), "\n") + 1, $entered);
        $lines = [];
        foreach (Sources::declared() as $class) {
            foreach ($class->getFileName() === $file ? $class->getMethods() : [] as $method) {
                $span = $method->getFileName() === $file ? range((int) $method->getStartLine(), (int) $method->getEndLine()) : [];
                $isIdle = array_intersect($span, $enteredLines) === [];
                foreach ($span as $line) {
                    $lines[$line] = $isIdle && ($lines[$line] ?? true);
                }
            }
        }

        return $lines;
    }
}
