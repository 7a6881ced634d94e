<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Illuminate\Container\Container;
use ReflectionClass;
use ReflectionMethod;
use ReflectionProperty;
use stdClass;

/** Makes values from what Packer made of them. It calls no constructor. */
final class Unpacker
{
    /** @var array<int, object> */
    private readonly array $objects;

    /**
     * The objects are made at once, and stay empty until fill(). So they can be put in the container before any of them asks for a service.
     *
     * @param  array<int, array{class-string, array<mixed>}>  $packed  Packer's objects
     */
    public function __construct(private readonly Container $app, private readonly array $packed)
    {
        $this->objects = array_map(static fn (array $object): object => (new ReflectionClass($object[0]))->newInstanceWithoutConstructor(), $packed);
    }

    /** Gives the objects their properties. A second call sets them back. */
    public function fill(): void
    {
        foreach ($this->packed as $place => [, $properties]) {
            foreach ($properties as $key => $value) {
                self::set($this->objects[$place], "$key", $this->unpack($value));
            }
        }
    }

    public function unpack(mixed $value): mixed
    {
        return match (is_array($value) ? $value[0] : null) {
            'array' => array_map($this->unpack(...), $value[1]),
            'case' => constant($value[1]),
            'service' => $this->app->make($value[1]),
            'property' => new ReflectionProperty($value[1], $value[2]),
            'object' => $this->objects[$value[1]],
            default => $value,
        };
    }

    /** @param string $key the property's mangled name, as get_mangled_object_vars() gives it */
    public static function set(object $object, string $key, mixed $value): void
    {
        if ($object instanceof stdClass) {
            $object->$key = $value;

            return;
        }
        [, $scope, $name] = str_starts_with($key, "\0") ? explode("\0", $key) : ['', '*', $key];
        // Only the class that declares a readonly property may set it.
        $property = new ReflectionProperty((new ReflectionProperty($scope === '*' ? $object : $scope, $name))->class, $name);
        if ($property->isReadOnly() && $property->isInitialized($object)) {
            return;
        }
        // Since PHP 8.4, setValue() runs a property's hook.
        (new ReflectionMethod($property, PHP_VERSION_ID >= 80400 ? 'setRawValue' : 'setValue'))->invoke($property, $object, $value);
    }
}
