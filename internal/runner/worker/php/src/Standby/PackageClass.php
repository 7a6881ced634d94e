<?php

declare(strict_types=1);

namespace Probe\Worker\Standby;

use ReflectionClass;

/** A package's class, interface, trait or enum, as a fork has loaded it. */
final readonly class PackageClass
{
    /**
     * @param  list<string>  $needs  its parent, interfaces and traits, apart from PHP's own
     * @param  array<string, bool>  $hooks  its hooked methods, and whether each must exist
     */
    public function __construct(public string $file, public array $needs, public array $hooks) {}

    /**
     * @param  ReflectionClass<object>  $class
     * @param  array<string, bool>  $hooks
     */
    public static function of(ReflectionClass $class, array $hooks = []): self
    {
        $needs = array_filter([$class->getParentClass(), ...array_values($class->getInterfaces()), ...array_values($class->getTraits())]);
        $needs = array_filter($needs, static fn (ReflectionClass $need): bool => $need->isUserDefined());

        return new self((string) $class->getFileName(), array_column($needs, 'name'), $hooks);
    }
}
