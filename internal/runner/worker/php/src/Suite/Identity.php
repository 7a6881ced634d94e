<?php

declare(strict_types=1);

namespace Probe\Worker\Suite;

use PHPUnit\Framework\Reorderable;
use PHPUnit\Framework\TestCase;
use ReflectionMethod;

/** Names a test, in any supported PHPUnit. */
final class Identity
{
    private const MAX_NAME_BYTES = 1000;

    private const MAX_KEY_BYTES = 200;

    /** The test framework's own id, which its events carry. */
    public static function id(object $test): string
    {
        if (method_exists($test, 'valueObjectForEvents')) {
            return $test->valueObjectForEvents()->id();
        }

        return $test instanceof TestCase ? $test::class.'::'.$test->getName(false).self::legacyDataSet($test) : $test->toString();
    }

    /** An id that is short, is valid text and is the same in every checkout. */
    public static function key(object $test): string
    {
        $id = $test instanceof TestCase ? self::id($test) : 'phpt';

        return strlen($id) <= self::MAX_KEY_BYTES && preg_match('//u', $id) ? $id : '#'.hash('xxh128', $id);
    }

    /** @return array{name: string, class: string, line: int} as the test framework's JUnit report has them */
    public static function describe(object $test, bool $pest): array
    {
        if (! $test instanceof TestCase) {
            $path = self::id($test);

            return ['name' => method_exists($test, 'valueObjectForEvents') ? basename($path) : $path, 'class' => '', 'line' => 0];
        }
        $class = $test::class;
        if (! method_exists($test, 'valueObjectForEvents')) {
            $method = $test->getName(false);
            $line = method_exists($test, $method) ? (int) (new ReflectionMethod($test, $method))->getStartLine() : 0;

            return ['name' => self::cut($test->getName()), 'class' => $class, 'line' => $line];
        }
        $value = $test->valueObjectForEvents();
        $generated = $pest && str_starts_with($class, 'P\\');

        return [
            'name' => self::cut($pest ? $value->testDox()->prettifiedMethodName() : $value->name()),
            'class' => $generated ? substr($class, 2) : $class,
            'line' => $generated ? 0 : $value->line(),
        ];
    }

    /** @return list<string> what the test depends on, each "Class::method" or "Class::class" */
    public static function requires(object $test): array
    {
        $required = $test instanceof Reorderable ? $test->requires() : [];

        return $required === [] ? [] : array_values(array_filter(array_map(static fn (object $on): string => $on->getTarget(), $required)));
    }

    /** @return list<string> the names by which other tests can depend on this one */
    public static function provides(object $test): array
    {
        if (! $test instanceof TestCase) {
            return [];
        }

        return [$test::class.'::'.self::method($test), $test::class.'::class'];
    }

    public static function method(TestCase $test): string
    {
        return method_exists($test, 'valueObjectForEvents') ? $test->name() : $test->getName(false);
    }

    private static function legacyDataSet(TestCase $test): string
    {
        return $test->usesDataProvider() ? '#'.$test->dataName() : '';
    }

    private static function cut(string $name): string
    {
        return strlen($name) > self::MAX_NAME_BYTES ? substr($name, 0, self::MAX_NAME_BYTES).'… [cut]' : $name;
    }
}
