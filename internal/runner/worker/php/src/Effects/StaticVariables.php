<?php

declare(strict_types=1);

namespace Probe\Worker\Effects;

use ReflectionClass;
use ReflectionFunction;
use ReflectionFunctionAbstract;
use ReflectionMethod;
use Throwable;

/** Reads the `static` variables of the project's loaded functions and methods. */
final class StaticVariables
{
    /** @var list<string> the functions and methods that have any, as "name" or "Class::name" */
    private static array $owners = [];

    /** @var array<string, int> the functions that have been searched */
    private static array $functions = [];

    /** @var array<string, int> the classes that have been searched */
    private static array $classes = [];

    /**
     * @param  string  $vendor  the folder of the packages, with its slash
     * @return list<string>
     */
    public static function owners(string $vendor): array
    {
        $functions = array_flip(get_defined_functions()['user']);
        $classes = array_flip(get_declared_classes());
        $isOwn = static fn (ReflectionClass|ReflectionFunctionAbstract $code): bool => $code->isUserDefined() && ! str_starts_with((string) $code->getFileName(), $vendor);
        $found = [];
        foreach (array_keys(array_diff_key($functions, self::$functions)) as $name) {
            $found[$name] = new ReflectionFunction($name);
        }
        foreach (preg_grep(Statics::FOREIGN, array_keys(array_diff_key($classes, self::$classes)), PREG_GREP_INVERT) ?: [] as $name) {
            $class = new ReflectionClass($name);
            foreach ($isOwn($class) ? $class->getMethods() : [] as $method) {
                $found["$method->class::$method->name"] = $method;
            }
        }
        [self::$functions, self::$classes] = [$functions, $classes];

        return self::$owners = array_values(array_unique([...self::$owners, ...array_keys(self::read(array_filter($found, $isOwn)))]));
    }

    /**
     * @param  list<string>  $owners
     * @return array<string, array<string, mixed>> the variables of each that is loaded
     */
    public static function values(array $owners): array
    {
        $loaded = [];
        foreach ($owners as $owner) {
            $parts = explode('::', $owner);
            if (count($parts) === 1 ? function_exists($owner) : class_exists($parts[0], false)) {
                $loaded[$owner] = count($parts) === 1 ? new ReflectionFunction($owner) : new ReflectionMethod(...$parts);
            }
        }

        return $loaded === [] ? [] : self::read($loaded);
    }

    /**
     * @param  array<string, ReflectionFunctionAbstract>  $functions
     * @return array<string, array<string, mixed>> for those that have any
     */
    private static function read(array $functions): array
    {
        return Statics::loadingNothing(static fn (): array => array_filter(array_map(static function (ReflectionFunctionAbstract $function): array {
            try {
                // A variable is a reference, and must be copied or it would change in the copy too.
                return array_map(static fn (mixed $value): mixed => $value, $function->getStaticVariables());
            } catch (Throwable) {
                // Its default needs a class that is not loaded, so it has not been set.
                return ['' => null];
            }
        }, $functions)));
    }
}
