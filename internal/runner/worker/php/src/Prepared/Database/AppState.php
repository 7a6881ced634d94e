<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Illuminate\Auth\AuthManager;
use Illuminate\Cache\ArrayStore;
use Illuminate\Cache\CacheManager;
use Illuminate\Cache\Repository;
use Illuminate\Container\Container;
use Illuminate\Cookie\CookieJar;
use Illuminate\Database\Eloquent\Model;
use Illuminate\Session\SessionManager;
use Illuminate\Support\Carbon;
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
        return array_keys((new ReflectionProperty(Model::class, 'booted'))->getValue());
    }

    /**
     * @return list<array{string, string, mixed, int}>|null each entry's store, key, value and the seconds that it has left, or 0 if it stays.
     *                                                      It is null if a lock is held, or a cache of another kind is in use.
     */
    public static function cacheEntries(Container $app): ?array
    {
        $manager = self::services($app)['cache'] ?? null;
        $entries = [];
        foreach ($manager instanceof CacheManager ? (fn (): array => $this->stores)->call($manager) : [] as $name => $cache) {
            $store = $cache instanceof Repository ? $cache->getStore() : null;
            if (! $store instanceof ArrayStore || $store::class !== ArrayStore::class || $store->locks !== []) {
                return null;
            }
            foreach ((fn (): array => $this->storage)->call($store) as $key => $entry) {
                $seconds = empty($entry['expiresAt']) ? 0 : max(1, (int) round($entry['expiresAt'] - (float) Carbon::now()->format('U.u')));
                $entries[] = ["$name", "$key", $store->get("$key"), $seconds];
            }
        }

        return $entries;
    }

    /** Whether there is a user, anything in the session or a queued cookie. */
    public static function hasVisitor(Container $app): bool
    {
        ['auth' => $auth, 'session' => $session, 'cookie' => $cookies] = self::services($app) + ['auth' => null, 'session' => null, 'cookie' => null];
        $guards = $auth instanceof AuthManager ? (fn (): array => $this->guards)->call($auth) : [];
        $sessions = $session instanceof SessionManager ? $session->getDrivers() : [];

        return array_filter($guards, static fn (object $guard): bool => ! method_exists($guard, 'hasUser') || $guard->hasUser()) !== []
            || array_filter($sessions, static fn (object $store): bool => ! method_exists($store, 'all') || $store->all() !== []) !== []
            || ($cookies instanceof CookieJar && $cookies->getQueuedCookies() !== []);
    }
}
