<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Closure;
use ReflectionClass;
use ReflectionProperty;
use ReflectionReference;
use RuntimeException;
use stdClass;
use UnitEnum;

/**
 * Turns values into plain data, from which Unpacker makes exact copies in another process. Unlike serialize(), it runs no code
 * of theirs. A packed value is a scalar, null, or a list that starts with its kind.
 */
final class Packer
{
    /** Laravel's classes that only hold data. Its managers keep most others, which a copy would be cut off from. */
    private const LARAVEL_DATA = '/^Illuminate\\\\(Support\\\\(Collection|Fluent|Stringable)|Database\\\\Eloquent\\\\(Collection|Relations\\\\\w*Pivot))$/';

    /** @var array<int, array{class-string, array<mixed>}> by its place, each object's class and its packed properties by their mangled names */
    public array $objects = [];

    /** @var list<string> each key, number and string that was packed, but for the names of classes */
    public array $values = [];

    /** @var array<int, int> the place of each object in $objects, by its id */
    private array $places = [];

    /**
     * @param  array<int, string>  $services  the objects that are to be asked of the container, by their ids
     * @param  Closure(object): bool  $isShared  whether something else holds the object, so that a copy will not do
     */
    public function __construct(private readonly array $services, private readonly Closure $isShared) {}

    /** @throws RuntimeException with the kind of thing that cannot be copied */
    public function pack(mixed $value): mixed
    {
        if (is_string($value) ? ! class_exists($value, false) : is_int($value) || is_float($value)) {
            $this->values[] = (string) $value;
        }

        return match (true) {
            $value === null || is_scalar($value) => $value,
            is_array($value) => ['array', $this->entries($value, areProperties: false)],
            ! is_object($value) => throw new RuntimeException(get_debug_type($value)),
            $value instanceof UnitEnum && self::canBeLoaded(new ReflectionClass($value)) => ['case', $value::class.'::'.$value->name],
            $value instanceof ConfigSpy => ['service', 'config'],
            isset($this->services[spl_object_id($value)]) => ['service', $this->services[spl_object_id($value)]],
            $value::class === ReflectionProperty::class => ['property', $value->class, $value->name],
            default => ['object', $this->places[spl_object_id($value)] ?? $this->add($value)],
        };
    }

    public function has(object $object): bool
    {
        return isset($this->places[spl_object_id($object)]);
    }

    private function add(object $object): int
    {
        $properties = get_mangled_object_vars($object);
        if (($this->isShared)($object) || ! self::canCopy($object, $properties)) {
            throw new RuntimeException(get_debug_type($object));
        }
        // Its properties may lead back to it, so it gets its place first.
        $place = $this->places[spl_object_id($object)] = count($this->objects);
        $this->objects[] = [$object::class, []];
        $packed = $this->entries($properties, areProperties: true);
        $this->objects[$place] = [$object::class, $packed];

        return $place;
    }

    /**
     * @param  array<mixed>  $entries
     * @return array<mixed>
     */
    private function entries(array $entries, bool $areProperties): array
    {
        $packed = [];
        foreach ($entries as $key => $value) {
            if (ReflectionReference::fromArrayElement($entries, $key) !== null) {
                throw new RuntimeException('reference');
            }
            $packed[$areProperties ? $key : $this->pack($key)] = $this->pack($value);
        }

        return $packed;
    }

    /**
     * Another process has no anonymous class, nor one that a script declares in passing.
     *
     * @param  ReflectionClass<object>  $class
     */
    private static function canBeLoaded(ReflectionClass $class): bool
    {
        return $class->isInternal() || (! $class->isAnonymous() && basename((string) $class->getFileName()) === "{$class->getShortName()}.php");
    }

    /** @param array<mixed> $properties by their mangled names */
    private static function canCopy(object $object, array $properties): bool
    {
        $class = new ReflectionClass($object);
        $isLaravelService = str_starts_with($class->name, 'Illuminate\\') && ! preg_match(self::LARAVEL_DATA, $class->name);
        if (! self::canBeLoaded($class) || $class->hasMethod('__destruct') || $isLaravelService) {
            return false;
        }
        $isMagic = $class->hasMethod('__get') || $class->hasMethod('__set');
        $undeclared = $properties;
        for (; $class !== false; $class = $class->getParentClass()) {
            // PHP's own classes keep their state out of sight.
            if ($class->isInternal()) {
                return $class->name === stdClass::class && $object::class === stdClass::class;
            }
            foreach ($class->getProperties() as $property) {
                $key = ($property->isPrivate() ? "\0$property->class\0" : ($property->isProtected() ? "\0*\0" : '')).$property->name;
                unset($undeclared[$key]);
                // A copy would have the default of a property that was unset. And one that never had a value calls no magic method.
                if (! $property->isStatic() && ! $property->isInitialized($object) && ($isMagic || $property->hasDefaultValue())) {
                    return false;
                }
            }
        }

        return $undeclared === [];
    }
}
