<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use PHPUnit\Framework\TestCase;
use PHPUnit\Framework\TestSuite;
use ReflectionProperty;

/** The test classes that this fork has met. */
final class TestClasses
{
    /** @var array<string, TestClass> */
    private array $known = [];

    public function __construct(private readonly string $root, private readonly string $vendor) {}

    /** @param class-string $name */
    public function named(string $name): TestClass
    {
        return $this->known[$name] ??= new TestClass($name, $this);
    }

    /** The class whose test, or setUpBeforeClass(), has led to this call. */
    public function calling(): ?TestClass
    {
        foreach (array_column(debug_backtrace(DEBUG_BACKTRACE_PROVIDE_OBJECT | DEBUG_BACKTRACE_IGNORE_ARGS), 'object') as $caller) {
            // PHPUnit names the suite of a class's tests after it.
            $name = $caller instanceof TestSuite ? (string) (new ReflectionProperty(TestSuite::class, 'name'))->getValue($caller) : $caller::class;
            if (class_exists($name, false) && is_subclass_of($name, TestCase::class)) {
                return $this->named($name);
            }
        }

        return null;
    }

    /** Whether a script is the project's own, and no package's. */
    public function isProjects(string $file): bool
    {
        $real = is_file($file) ? (string) realpath($file) : '';

        return str_starts_with($real, realpath($this->root).'/') && ! str_starts_with($real, realpath($this->vendor).'/');
    }
}
