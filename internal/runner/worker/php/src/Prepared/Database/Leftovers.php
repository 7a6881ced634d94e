<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Illuminate\Foundation\Application;
use Probe\Worker\Prepared\State;
use ReflectionClass;
use ReflectionMethod;

/** What a migration left in the process, as an image keeps it for a test that would find it in a plain run. Inventory takes it. */
final readonly class Leftovers
{
    /**
     * @param  list<array{string, string, mixed, int}>|null  $cacheEntries  as AppState gives them, with packed values; null if it did not use the cache
     * @param  array<int, array{class-string, array<mixed>}>  $cacheObjects  the objects in those, from Packer
     * @param  array<string, mixed>  $copied  the services that it made, packed, by name
     * @param  array<int, array{class-string, array<mixed>}>  $objects  the objects in those
     * @param  list<string>  $made  the services of Laravel's that it made, and left empty
     * @param  list<array{string, string, string, mixed}>  $changes  to services that were there: the name, the mangled property, the hash of what that was, and what it is
     * @param  list<class-string>  $models  those that it booted
     * @param  list<string>  $events  those that it raised
     * @param  string|null  $listeners  the digest of those that these had before it; null if only the caches were looked at
     * @param  array<string, bool>  $asked  the services that it was the first to ask for, from Bindings
     * @param  string  $bindings  the digest of how those were bound before it
     */
    public function __construct(
        private ?array $cacheEntries,
        private array $cacheObjects,
        private array $copied = [],
        private array $objects = [],
        private array $made = [],
        private array $changes = [],
        private array $models = [],
        private array $events = [],
        private ?string $listeners = null,
        private array $asked = [],
        private string $bindings = '',
    ) {}

    /** What a property held before the migration may be a secret, and is only ever compared. */
    public static function hash(mixed $plainValue): string
    {
        return hash('xxh128', serialize($plainValue));
    }

    /** Such a service may hold rows that no table has any more. */
    public function hasServices(): bool
    {
        return $this->copied !== [] || $this->changes !== [];
    }

    /** Null if the caches were left empty. */
    public function ofCachesOnly(): ?self
    {
        return ($this->cacheEntries ?? []) === [] ? null : new self($this->cacheEntries, $this->cacheObjects);
    }

    /** What this test has done that the migration might have met with, so that it would have left something else. */
    public function misfit(Application $app, State $state): ?string
    {
        if ($this->cacheEntries !== null && ! AppState::hasEmptyCaches($app)) {
            return 'uses the cache';
        }
        if ($this->listeners === null) {
            return null;
        }
        $services = AppState::services($app);
        $used = array_key_first(array_intersect_key($this->copied, $services));
        foreach ($this->changes as [$name, $key, $was]) {
            $properties = is_object($services[$name] ?? null) ? get_mangled_object_vars($services[$name]) : [];
            if (! array_key_exists($key, $properties) || ! Inventory::isPlain($properties[$key]) || self::hash($properties[$key]) !== $was) {
                $used ??= $name;
            }
        }
        $listeners = Listeners::hearing(Listeners::all(Fakes::laravelDispatcher($app)), $this->events);
        $sources = new Sources($state->setup->paths, $state->setup->vendorPrefix());

        return match (true) {
            $used !== null => "uses the service $used in its own way",
            AppState::hasVisitor($app) => 'has a user, a session or a cookie',
            Listeners::digest($listeners, $sources, $state->inputs) !== $this->listeners => "has other listeners for the migrations' events",
            (new Bindings($app))->digest($this->asked, $sources, $state->inputs) !== $this->bindings => "binds one of the migrations' services in its own way",
            default => null,
        };
    }

    public function restore(Application $app): void
    {
        $copies = new Unpacker($app, $this->objects);
        foreach ($this->copied as $name => $packed) {
            // A provider that registered later would drop the copy.
            $app->loadDeferredProvider($name);
            $copy = $copies->unpack($packed);
            // Container::instance() would tell those who watch the binding, which making a service does not.
            (fn (): array => [$this->instances[$name] = $copy, $this->resolved[$name] = true])->call($app);
        }
        $copies->fill();
        foreach (array_filter($this->made, $app->bound(...)) as $name) {
            $app->make($name);
        }
        // A model that is anonymous, or that a script declares in passing, is not there for a test to use.
        foreach (array_filter($this->models, class_exists(...)) as $model) {
            (new ReflectionMethod($model, 'bootIfNotBooted'))->invoke((new ReflectionClass($model))->newInstanceWithoutConstructor());
        }
        // A model's boot may have done to a service what the copy holds already.
        $copies->fill();
        foreach ($this->changes as [$name, $key, , $is]) {
            Unpacker::set(AppState::services($app)[$name], $key, $is);
        }
        $this->restoreCaches($app);
    }

    private function restoreCaches(Application $app): void
    {
        $values = new Unpacker($app, $this->cacheObjects);
        $values->fill();
        foreach ($this->cacheEntries ?? [] as [$store, $key, $value, $seconds]) {
            $app['cache']->store($store)->getStore()->put($key, $values->unpack($value), $seconds);
        }
    }
}
