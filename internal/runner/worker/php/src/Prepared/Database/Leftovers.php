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
     * @param  list<array{string, string, mixed, int}>  $cacheEntries  as AppState gives them, with packed values
     * @param  array<int, array{class-string, array<mixed>}>  $cacheObjects  the objects in those, from Packer
     * @param  array<string, mixed>  $copied  the services that it made, packed, by name
     * @param  array<int, array{class-string, array<mixed>}>  $objects  the objects in those
     * @param  list<string>  $made  the services of Laravel's that it made, and left empty
     * @param  list<array{string, string, mixed, mixed}>  $changes  to services that were there: the name, the mangled property, and what that was and is
     * @param  list<class-string>  $models  those that it booted
     * @param  list<string>  $events  those that it raised; none if only the caches were looked at
     * @param  string  $listeners  the digest of those that these had before it
     */
    public function __construct(
        private array $cacheEntries,
        private array $cacheObjects,
        private array $copied = [],
        private array $objects = [],
        private array $made = [],
        private array $changes = [],
        private array $models = [],
        private array $events = [],
        private string $listeners = '',
    ) {}

    /** Null if the caches were left empty. */
    public function ofCachesOnly(): ?self
    {
        return $this->cacheEntries === [] ? null : new self($this->cacheEntries, $this->cacheObjects);
    }

    /** What this test has done that the migration might have met with, so that it would have left something else. */
    public function misfit(Application $app, State $state): ?string
    {
        if (! AppState::hasEmptyCaches($app)) {
            return 'uses the cache';
        }
        if ($this->events === []) {
            return null;
        }
        $services = AppState::services($app);
        $used = array_key_first(array_intersect_key($this->copied, $services));
        foreach ($this->changes as [$name, $key, $was]) {
            $properties = is_object($services[$name] ?? null) ? get_mangled_object_vars($services[$name]) : [];
            if (! array_key_exists($key, $properties) || $properties[$key] !== $was) {
                $used ??= $name;
            }
        }
        $listeners = Listeners::hearing(Listeners::all(Fakes::laravelDispatcher($app)), $this->events);
        $sources = new Sources($state->setup->paths, $state->setup->vendorPrefix());

        return match (true) {
            $used !== null => "uses the service $used in its own way",
            AppState::hasVisitor($app) => 'has a user, a session or a cookie',
            Listeners::digest($listeners, $sources, $state->inputs) !== $this->listeners => "has other listeners for the migrations' events",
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
        foreach ($this->models as $model) {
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
        foreach ($this->cacheEntries as [$store, $key, $value, $seconds]) {
            $app['cache']->store($store)->getStore()->put($key, $values->unpack($value), $seconds);
        }
    }
}
