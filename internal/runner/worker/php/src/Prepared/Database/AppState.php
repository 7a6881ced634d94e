<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Illuminate\Cache\ArrayStore;
use Illuminate\Cache\CacheManager;
use Illuminate\Container\Container;
use Illuminate\Database\Eloquent\Model;
use Illuminate\Support\Carbon;
use Illuminate\Support\Facades\Facade;
use ReflectionProperty;

/** Reads what the app's services hold at present. It makes none, and asks none for a driver. */
final class AppState
{
    /** @return array<string, mixed> the services that the container has made or was given, by name */
    public static function services(Container $app): array
    {
        return (fn (): array => $this->instances)->call($app);
    }

    /** @return list<class-string<Model>> in the order of their booting */
    public static function bootedModels(): array
    {
        /** @var array<class-string<Model>, true> $booted */
        $booted = (new ReflectionProperty(Model::class, 'booted'))->getValue();

        return array_keys($booted);
    }

    /** @return array<string, object> the objects that facades remember, by their accessors */
    public static function facadeRoots(): array
    {
        return array_filter((new ReflectionProperty(Facade::class, 'resolvedInstance'))->getValue() ?? [], is_object(...));
    }

    public static function hasEmptyCaches(Container $app): bool
    {
        $stores = self::arrayStores($app);

        return $stores !== null && array_filter($stores, static fn (ArrayStore $store): bool => self::peek($store, 'storage') !== []) === [];
    }

    /** @return array<mixed> equal to an earlier answer if no array cache has changed since, whatever other caches are in use */
    public static function cacheContents(Container $app): array
    {
        $contents = static fn (mixed $store): array => $store instanceof ArrayStore ? array_filter([self::peek($store, 'storage'), $store->locks]) : [];

        return array_filter(array_map($contents, self::stores($app)));
    }

    /**
     * @return list<array{string, string, mixed, int}>|null each entry's store, key, value and the seconds that it has left, or 0 if it stays.
     *                                                      It is null if the caches hold more than that can tell.
     */
    public static function cacheEntries(Container $app): ?array
    {
        [$stores, $entries] = [self::arrayStores($app), []];
        foreach ($stores ?? [] as $name => $store) {
            foreach (self::peek($store, 'storage') as $key => $entry) {
                $seconds = empty($entry['expiresAt']) ? 0 : max(1, (int) round($entry['expiresAt'] - (float) Carbon::now()->format('U.u')));
                $entries[] = ["$name", "$key", $store->get("$key"), $seconds];
            }
        }

        return $stores === null ? null : $entries;
    }

    /** Whether there may be a user, anything in the session or a queued cookie. */
    public static function hasVisitor(Container $app): bool
    {
        $services = self::services($app);
        $hasUser = static fn (mixed $guard): bool => self::peek($guard, 'user', 'unknown') !== null;
        $hasData = static fn (mixed $session): bool => self::peek($session, 'attributes') !== [];

        return array_filter(self::peek($services['auth'] ?? null, 'guards', []), $hasUser) !== []
            || array_filter(self::peek($services['session'] ?? null, 'drivers', []), $hasData) !== []
            || self::peek($services['cookie'] ?? null, 'queued', []) !== [];
    }

    /** @return array<string, ArrayStore>|null those in use, by name. It is null if a lock is held, or a mock or a cache of another kind is in use. */
    private static function arrayStores(Container $app): ?array
    {
        $manager = self::services($app)['cache'] ?? null;
        $stores = self::stores($app);
        $isPlain = static fn (mixed $store): bool => $store instanceof ArrayStore && $store::class === ArrayStore::class && $store->locks === [];

        return ($manager === null || get_debug_type($manager) === CacheManager::class) && array_filter($stores, $isPlain) === $stores ? $stores : null;
    }

    /** @return array<string, mixed> the cache's stores that are in use, by name */
    private static function stores(Container $app): array
    {
        return array_map(static fn (mixed $cache): mixed => self::peek($cache, 'store'), self::peek(self::services($app)['cache'] ?? null, 'stores', []));
    }

    /** Reads a protected property. A method could be the project's code, or one that a mock does not expect. */
    private static function peek(mixed $object, string $property, mixed $otherwise = null): mixed
    {
        return ((is_object($object) ? get_mangled_object_vars($object) : []) + ["\0*\0$property" => $otherwise])["\0*\0$property"];
    }
}
