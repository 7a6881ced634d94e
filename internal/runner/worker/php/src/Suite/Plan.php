<?php

declare(strict_types=1);

namespace Probe\Worker\Suite;

use PHPUnit\Framework\TestCase;
use PHPUnit\Framework\TestSuite;
use Probe\Worker\Protocol\TestFile;

/** Narrows a loaded suite to exact tests. */
final class Plan
{
    /**
     * @param  array<string, TestFile>  $files
     * @param  array<string, array<int, true>>  $atLines  for each file that FILE:LINE narrows, the object ids of those tests
     * @return list<array{file: string, key: string, test: object}> the tests that will run, in order
     */
    public static function narrow(TestSuite $root, Loader $loader, array $files, array $atLines): array
    {
        $all = $counts = [];
        foreach ($loader->walk($root) as $file => $test) {
            $key = Identity::key($test);
            $nth = $counts[$file][$key] = ($counts[$file][$key] ?? 0) + 1;
            $all[] = ['file' => $file, 'key' => $nth > 1 ? "$key#$nth" : $key, 'test' => $test];
        }

        $only = $never = [];
        foreach ($files as $file => $choice) {
            $never[$file] = array_flip($choice->never);
            $gone = array_diff_key(array_flip($choice->only ?? []), $counts[$file] ?? []);
            if ($choice->only !== null && ! ($choice->orAll && $gone !== [])) {
                $only[$file] = array_flip($choice->only);
            }
        }
        if ($only === [] && $atLines === [] && array_filter($never) === []) {
            return $all;
        }
        $allowed = array_filter($all, static fn (array $row): bool => ! self::isListed($row['key'], $row['test'], $never[$row['file']] ?? []));
        $chosen = array_filter($allowed, static fn (array $row): bool => match (true) {
            isset($only[$row['file']]) => isset($only[$row['file']][$row['key']]),
            isset($atLines[$row['file']]) => isset($atLines[$row['file']][spl_object_id($row['test'])]),
            default => true,
        });
        if (count($chosen) === count($all)) {
            return $all;
        }

        $chosen = self::withDependencies($chosen, $allowed, self::providers($allowed));
        self::keep($root, array_flip(array_map(static fn (array $row): int => spl_object_id($row['test']), $chosen)));

        return $chosen;
    }

    /**
     * @param  array<int, array{file: string, key: string, test: object}>  $allowed
     * @return array<string, list<int>> for each name that a test can depend on, the keys of the tests that it stands for
     */
    public static function providers(array $allowed): array
    {
        $providers = [];
        foreach ($allowed as $at => $row) {
            foreach (Identity::provides($row['test']) as $target) {
                $providers[$target][] = $at;
            }
        }

        return $providers;
    }

    /**
     * @param  array<int, array{file: string, key: string, test: object}>  $chosen
     * @param  array<int, array{file: string, key: string, test: object}>  $allowed
     * @param  array<string, list<int>>  $providers  those among $allowed
     * @return list<array{file: string, key: string, test: object}>
     */
    public static function withDependencies(array $chosen, array $allowed, array $providers): array
    {
        for ($pending = $chosen; $pending !== [];) {
            foreach (Identity::requires(array_pop($pending)['test']) as $target) {
                foreach ($providers[$target] ?? [] as $at) {
                    if (! isset($chosen[$at])) {
                        $pending[] = $chosen[$at] = $allowed[$at];
                    }
                }
            }
        }
        ksort($chosen);

        return array_values($chosen);
    }

    /** @param array<array-key, int> $keys those of tests, or "Class::method::*" for all of a method's data sets */
    private static function isListed(string $key, object $test, array $keys): bool
    {
        if ($keys === []) {
            return false;
        }

        return isset($keys[$key]) || ($test instanceof TestCase && isset($keys[$test::class.'::'.Identity::method($test).'::*']));
    }

    /** @param array<int, int> $objectIds */
    private static function keep(TestSuite $suite, array $objectIds): void
    {
        $kept = [];
        foreach ($suite->tests() as $test) {
            if ($test instanceof TestSuite) {
                self::keep($test, $objectIds);
            }
            if ($test instanceof TestSuite ? $test->tests() !== [] : isset($objectIds[spl_object_id($test)])) {
                $kept[] = $test;
            }
        }
        $suite->setTests($kept);
    }
}
