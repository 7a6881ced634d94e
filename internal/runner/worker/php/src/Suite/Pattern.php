<?php

declare(strict_types=1);

namespace Probe\Worker\Suite;

use Pest\Contracts\HasPrintableTestCaseName;
use PHPUnit\Framework\TestCase;

/** Writes the --filter with which a plain run picks one test and data set. */
final class Pattern
{
    private const MAX_NAME_BYTES = 1000;

    /**
     * A pattern also takes the tests that its own depends on, since it would be skipped without them.
     *
     * @param  list<array{file: string, key: string, test: object}>  $plan
     * @return list<string> a pattern for each test, empty where no filter can name it
     */
    public static function forEach(array $plan): array
    {
        $patterns = [];
        $providers = null;
        foreach ($plan as $place => ['test' => $test]) {
            $patterns[] = match (true) {
                ! $test instanceof TestCase => '',
                Identity::requires($test) === [] => '/^'.self::exactly($test).'/',
                default => '/^'.implode('|^', array_map(
                    static fn (array $row): string => self::exactly($row['test']),
                    Plan::withDependencies([$place => $plan[$place]], $plan, $providers ??= Plan::providers($plan)),
                )).'/',
            };
        }

        return $patterns;
    }

    private static function exactly(object $test): string
    {
        $name = self::name($test);
        $quoted = str_replace('\:', ':', preg_quote(substr($name, 0, self::MAX_NAME_BYTES), '/'));
        if (preg_match('/[^ -~]/', $quoted)) {
            $unprintable = preg_match('//u', $quoted) ? '/[\x00-\x1f\x7f]/' : '/[^ -~]/';
            $quoted = preg_replace_callback($unprintable, static fn (array $byte): string => sprintf('\x%02x', ord($byte[0])), $quoted);
        }

        return $quoted.(strlen($name) > self::MAX_NAME_BYTES ? '' : '$');
    }

    /** The text that the test framework's NameFilterIterator matches. */
    private static function name(object $test): string
    {
        return match (true) {
            $test instanceof HasPrintableTestCaseName => trim($test::getPrintableTestCaseName().'::'.$test->getPrintableTestCaseMethodName().$test->dataSetAsString()),
            method_exists($test, 'nameWithDataSet') => $test::class.'::'.$test->nameWithDataSet(),
            default => $test::class.'::'.$test->getName(),
        };
    }
}
