<?php

declare(strict_types=1);

namespace Probe\Worker\Confine\Native;

use Closure;
use ReflectionFunction;
use ReflectionMethod;
use ReflectionParameter;

/** The taps that HandedSites puts into a script. A name such as 'link' is mostly data, so it counts as a function only where nothing else is taken. */
final class Handed
{
    /** A docblock's type that allows only a callable or null, such as `(callable(int): bool)|null`. */
    private const CALLABLE_TYPE = '(?:null\|)?\(?\??callable(?:\(.*\)(?::[^|\n]*?)?)?\)?(?:\|null)?';

    /** @var array<string, string> the class whose method each site is about to call */
    private static array $receivers = [];

    /** What a method is about to be called on. */
    public static function receiver(mixed $object, string $site): mixed
    {
        self::$receivers[$site] = is_object($object) ? $object::class : '';

        return $object;
    }

    /** @return array{string, string} */
    public static function method(string $site, string $name): array
    {
        return [self::$receivers[$site], $name];
    }

    /**
     * @param  Closure|array{string, string}  $callee  a function, or a class and its method
     * @param  int|string  $place  the argument's number or name
     */
    public static function argument(mixed $value, Closure|array $callee, int|string $place): mixed
    {
        if (! is_string($value) || (is_array($callee) && ! method_exists(...$callee))) {
            return $value;
        }
        foreach ((is_array($callee) ? new ReflectionMethod(...$callee) : new ReflectionFunction($callee))->getParameters() as $number => $parameter) {
            if ($place === $number || $place === $parameter->name || $parameter->isVariadic()) {
                return self::takesOnlyCallable($parameter) ? Computed::callee($value) : $value;
            }
        }

        return $value;
    }

    private static function takesOnlyCallable(ReflectionParameter $parameter): bool
    {
        if ($parameter->hasType()) {
            $types = explode('|', ltrim((string) $parameter->getType(), '?'));

            return in_array('callable', $types, true) && ! in_array('string', $types, true);
        }

        return preg_match('/@param\s+'.self::CALLABLE_TYPE.'\s+(?:\.\.\.)?\$'.$parameter->name.'\b/', (string) $parameter->getDeclaringFunction()->getDocComment()) === 1;
    }
}
