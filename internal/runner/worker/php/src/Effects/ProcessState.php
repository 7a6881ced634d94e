<?php

declare(strict_types=1);

namespace Probe\Worker\Effects;

use Closure;
use Countable;
use Generator;
use PHPUnit\Framework\TestCase;
use ReflectionClass;
use ReflectionFunction;
use Throwable;

/**
 * All that PHP code can leave behind in its process, as it is at one moment: settings, variables,
 * declarations, static properties and variables, and every object that those lead to, such as the app's services.
 */
final class ProcessState
{
    /** Properties in which packages only remember an answer. A change to any other is an effect. */
    private const MEMO = '/::(\w*cache\w*|resolved|resolvedInstance|inflector|repository|checkedFor\w+)$|ReflectionClosure::/i';

    /** An array can hold a reference to itself. */
    private const MAX_ARRAY_DEPTH = 12;

    /** @var array<string, mixed> each under the words that complete "it changes …" */
    private readonly array $settings;

    /** @var array<string, mixed> */
    private readonly array $statics;

    /** @var array<string, array<string, mixed>> by function or method */
    public readonly array $staticVariables;

    /** @var array<int, array{object, array<mixed>}> each object with its properties, by its id */
    private array $objects = [];

    /** @var array<int, object> */
    private array $pending = [];

    /** @param string $vendor the folder of the packages, with its slash */
    public function __construct(private readonly string $vendor)
    {
        $this->settings = self::settings();
        $this->statics = Statics::values(Statics::all());
        $this->staticVariables = StaticVariables::values(StaticVariables::owners($vendor));
        $this->reach([$this->statics, $this->staticVariables, $this->settings], 0);
        Statics::loadingNothing(function (): void {
            while (($object = array_pop($this->pending)) !== null) {
                $this->objects[spl_object_id($object)] = [$object, self::properties($object)];
                $this->reach($this->objects[spl_object_id($object)][1], 0);
            }
        });
    }

    /**
     * Names one thing that differs, if any does.
     *
     * @param  string  $output  the class of the object that the work was meant to change
     */
    public function changeSince(self $before, string $output): ?string
    {
        foreach ($this->changedProperties($before) as [$object, $name]) {
            if (! $object instanceof $output && ! $this->isMemo($object::class, $name)) {
                return get_debug_type($object)."::\$$name";
            }
        }
        $others = $this->otherChanges($before, $this->isMemo(...));

        return $others->valid() ? $others->current() : null;
    }

    /** @return Generator<array{object, string, mixed, mixed, string}> for each that differs: its object and name, what it was and is, and its mangled name */
    public function changedProperties(self $before): Generator
    {
        foreach ($before->objects as $id => [$object, $was]) {
            $is = $this->objects[$id][1] ?? $was;
            foreach ($is === $was ? [] : self::differing($was, $is) as $key) {
                yield [$object, substr((string) strrchr("\0$key", "\0"), 1), $was[$key] ?? null, $is[$key] ?? null, "$key"];
            }
        }
    }

    /**
     * @param  Closure(string, string): bool  $isMemo  whether a class's static property is to be left out
     * @return Generator<string> the static properties, static variables and settings that differ
     */
    public function otherChanges(self $before, Closure $isMemo): Generator
    {
        $properties = Statics::all();
        foreach (self::differing($before->statics, $this->statics) as $name) {
            $property = $properties[$name];
            $untouched = ! array_key_exists($name, $before->statics) && $property->hasDefaultValue() && $property->getDefaultValue() === $this->statics[$name];
            if (! $untouched && ! $isMemo($property->class, $property->name)) {
                yield $name;
            }
        }
        foreach (self::differing($before->staticVariables, $this->staticVariables) as $owner) {
            // PHP does not tell the defaults, so in code that has just loaded, only an empty variable counts as untouched.
            $filled = array_filter($this->staticVariables[$owner], static fn (mixed $value): bool => $value !== null && $value !== []);
            if (isset($before->staticVariables[$owner]) || $filled !== []) {
                yield "a static variable of $owner()";
            }
        }
        yield from self::differing($before->settings, $this->settings);
    }

    public function has(object $object): bool
    {
        return isset($this->objects[spl_object_id($object)]);
    }

    public function isMemo(string $class, string $property): bool
    {
        return preg_match(self::MEMO, "$class::$property") && class_exists($class, false) && str_starts_with((string) (new ReflectionClass($class))->getFileName(), $this->vendor);
    }

    /** @return array<string, mixed> */
    private static function settings(): array
    {
        $errorHandler = set_error_handler(null);
        restore_error_handler();
        $exceptionHandler = set_exception_handler(null);
        restore_exception_handler();
        $settings = [
            'the declared functions' => count(get_defined_functions()['user']),
            'the declared constants' => count(get_defined_constants()),
            'the variables' => getenv(),
            "PHP's settings" => [ini_get_all(null, false), error_reporting(), date_default_timezone_get(), setlocale(LC_ALL, '0'), umask(), getcwd(), libxml_use_internal_errors()],
            "PHP's handlers" => [$errorHandler, $exceptionHandler, spl_autoload_functions(), stream_get_wrappers(), stream_get_filters(), ob_get_level()],
            "an extension's settings" => array_map(self::extensionSetting(...), ['mb_internal_encoding', 'mb_language', 'mb_substitute_character', 'bcscale', 'locale_get_default']),
            'the output' => ob_get_length(),
        ];
        // The recorder registers file:// anew at each use, which changes their order.
        sort($settings["PHP's handlers"][3]);
        foreach ($GLOBALS as $name => $value) {
            $settings["the global \$$name"] = $value;
        }

        return $settings;
    }

    /** Null if the extension is not loaded. */
    private static function extensionSetting(string $getter): mixed
    {
        return function_exists($getter) ? $getter() : null;
    }

    /** @return array<mixed> */
    private static function properties(object $object): array
    {
        try {
            $properties = $object instanceof Closure ? (new ReflectionFunction($object))->getStaticVariables() : get_mangled_object_vars($object);
        } catch (Throwable) {
            return [];
        }
        // PHP's own containers keep their content out of sight.
        if ($object instanceof Countable && preg_match('/^(Spl|Array|Weak)\w+$/', $object::class)) {
            $properties['count'] = count($object);
        }

        // A property that is a reference must be copied, or it would change in the copy too.
        return array_map(static fn (mixed $value): mixed => $value, $properties);
    }

    /** @param array<mixed> $values */
    private function reach(array $values, int $depth): void
    {
        foreach ($values as $value) {
            if (is_array($value) && $depth < self::MAX_ARRAY_DEPTH) {
                $this->reach($value, $depth + 1);
            } elseif (is_object($value) && ! isset($this->objects[spl_object_id($value)]) && ! $value instanceof TestCase && ! preg_match(Statics::FOREIGN, $value::class)) {
                $this->pending[spl_object_id($value)] = $value;
            }
        }
    }

    /**
     * @template K of array-key
     *
     * @param  array<K, mixed>  $was
     * @param  array<K, mixed>  $is
     * @return list<K>
     */
    private static function differing(array $was, array $is): array
    {
        $keys = array_keys(array_diff_key($was, $is));
        foreach ($is as $key => $value) {
            if (! array_key_exists($key, $was) || $was[$key] !== $value) {
                $keys[] = $key;
            }
        }

        return $keys;
    }
}
