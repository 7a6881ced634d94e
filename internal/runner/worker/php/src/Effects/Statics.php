<?php

declare(strict_types=1);

namespace Probe\Worker\Effects;

use Closure;
use LogicException;
use ReflectionClass;
use ReflectionProperty;
use Throwable;

/** Reads the static properties of the loaded classes, without loading another. */
final class Statics
{
    /** The test framework's state, and Probe's, is large and no part of the app's. */
    public const FOREIGN = '/^(Probe\\\\Worker|PHPUnit|SebastianBergmann|Pest|P|Composer|Mockery|NunoMaduro\\\\Collision)\\\\/';

    /** @var array<string, ReflectionProperty> by "Class::$name" */
    private static array $properties = [];

    /** @var array<string, int> the classes whose properties are known */
    private static array $known = [];

    /** @return array<string, ReflectionProperty> by "Class::$name" */
    public static function all(): array
    {
        $declared = get_declared_classes();
        if (count($declared) === count(self::$known)) {
            return self::$properties;
        }
        $classes = array_flip($declared);
        foreach (preg_grep(self::FOREIGN, array_keys(array_diff_key($classes, self::$known)), PREG_GREP_INVERT) ?: [] as $class) {
            foreach ((new ReflectionClass($class))->getProperties(ReflectionProperty::IS_STATIC) as $property) {
                self::$properties["$property->class::\$$property->name"] ??= $property;
            }
        }
        self::$known = $classes;

        return self::$properties;
    }

    /**
     * A property that cannot be read yet has its default, since no code can have set it, and is left out.
     *
     * @param  array<string, ReflectionProperty>  $properties
     * @return array<string, mixed>
     */
    public static function values(array $properties): array
    {
        return self::loadingNothing(static function () use ($properties): array {
            $values = [];
            foreach ($properties as $name => $property) {
                try {
                    $values[$name] = $property->getValue();
                } catch (Throwable) {
                    continue;
                }
            }

            return $values;
        });
    }

    /**
     * @param  array<string, ReflectionProperty>  $properties
     * @return array<string, mixed> the values of those that no longer have their defaults
     */
    public static function changed(array $properties): array
    {
        $values = $properties === [] ? [] : self::values($properties);

        return array_filter($values, static fn (mixed $value, string $name): bool => $value !== $properties[$name]->getDefaultValue(), ARRAY_FILTER_USE_BOTH);
    }

    /** Reading a default may need a class that a plain run has not loaded. That fails here, and in silence. */
    public static function loadingNothing(Closure $work): mixed
    {
        $refuse = static fn (string $class): never => throw new LogicException($class);
        spl_autoload_register($refuse, prepend: true);
        set_error_handler(static fn (): bool => true);
        try {
            return $work();
        } finally {
            restore_error_handler();
            spl_autoload_unregister($refuse);
        }
    }
}
