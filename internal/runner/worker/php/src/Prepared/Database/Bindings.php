<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Closure;
use Illuminate\Container\Container;
use Illuminate\Routing\RouteCollection;
use Illuminate\Support\DateFactory;
use Probe\Worker\Prepared\Inputs;
use ReflectionAttribute;
use ReflectionClass;
use ReflectionFunction;

/** What the app's container has been told, at one moment. A service that it makes on demand is no part of that, since it would make the same for a test. */
final readonly class Bindings
{
    /** The container's properties that decide what it gives. Most are keyed by the service's name. */
    private const RULES = ['bindings', 'aliases', 'extenders', 'contextual', 'tags', 'methodBindings', 'resolvingCallbacks', 'afterResolvingCallbacks'];

    /** @var array<string, mixed> */
    private array $container;

    public function __construct(Container $app)
    {
        $this->container = (fn (): array => get_object_vars($this))->call($app);
    }

    /** @return list<string> the services for which the container has been told something since */
    public function changedSince(self $earlier): array
    {
        $changed = [];
        foreach ([...self::RULES, 'instances'] as $rule) {
            [$was, $is] = [$earlier->container[$rule] ?? [], $this->container[$rule] ?? []];
            foreach ($was === $is ? [] : array_keys($was + $is) as $name) {
                $isOnDemand = ! isset($was[$name]) && ($rule === 'instances' ? $this->hasMade("$name") : self::bindsItself("$name"));
                if (($was[$name] ?? null) !== ($is[$name] ?? null) && ! $isOnDemand) {
                    $changed[] = "$name";
                }
            }
        }

        return $changed;
    }

    /** The file of the closure with which the service has been bound anew since, or null. For a class's name, that is Laravel's. */
    public function reboundIn(string $name, self $earlier): ?string
    {
        $isNew = ($this->container['bindings'][$name]['concrete'] ?? null) !== ($earlier->container['bindings'][$name]['concrete'] ?? null);

        return $isNew ? $this->fileOf($name) : null;
    }

    /** @return array<string, bool> the services that were asked for since and not before, and whether the container keeps each */
    public function madeSince(self $earlier): array
    {
        $made = [];
        foreach (array_keys(array_diff_key($this->container['resolved'], $earlier->container['resolved'])) as $name) {
            $made["$name"] = isset($this->container['instances'][$name]);
        }

        return $made;
    }

    /** The file of the closure that makes the service, if it has one. */
    public function fileOf(string $name): ?string
    {
        $closure = $this->container['bindings'][$name]['concrete'] ?? null;

        return $closure instanceof Closure ? (string) (new ReflectionFunction($closure))->getFileName() : null;
    }

    /**
     * Equal in two processes if the same code would make those services.
     *
     * @param  array<string, bool>  $services  as madeSince() gives them
     */
    public function digest(array $services, Sources $sources, Inputs $inputs): string
    {
        $rules = [];
        foreach ($services as $name => $isKept) {
            // One that the container does not keep has an instance only if a test has handed it one.
            $rules[] = [! $isKept && isset($this->container['instances'][$name]), ...array_map(fn (string $rule): mixed => $this->container[$rule][$name] ?? null, self::RULES)];
        }
        $describe = static function (mixed $rule) use (&$describe, $sources, $inputs): mixed {
            if (! $rule instanceof Closure) {
                return is_array($rule) ? array_map($describe, $rule) : (is_object($rule) ? $rule::class : $rule);
            }
            $code = new ReflectionFunction($rule);
            $file = (string) $code->getFileName();
            // Laravel wraps the name of a class in a closure of its own.
            $class = $code->getClosureUsedVariables()['concrete'] ?? null;

            return [$file, $code->getStartLine(), $sources->isOwn($file) ? $inputs->file($file) : '', is_string($class) ? $class : ''];
        };

        return hash('xxh128', serialize($describe($rules)));
    }

    /** Whether the container's instance is of its own making, and was not handed to it. */
    private function hasMade(string $name): bool
    {
        // Laravel hands itself these two at the first use of now() and of url().
        $instance = $this->container['instances'][$name] ?? null;
        if (is_object($instance) && in_array([$name, $instance::class], [['date', DateFactory::class], ['routes', RouteCollection::class]], true)) {
            return true;
        }

        return isset($this->container['resolved'][$name]) && (($this->container['bindings'][$name]['shared'] ?? false) || self::bindsItself($name));
    }

    /** Laravel binds these at their first use: the generator of fake(), and a class with an attribute such as #[Singleton]. */
    private static function bindsItself(string $name): bool
    {
        $attributes = class_exists($name, false) || interface_exists($name, false) ? (new ReflectionClass($name))->getAttributes() : [];
        $isOfContainer = static fn (ReflectionAttribute $attribute): bool => str_starts_with($attribute->getName(), 'Illuminate\Container\Attributes\\');

        return str_starts_with($name, 'Faker\Generator:') || array_filter($attributes, $isOfContainer) !== [];
    }
}
