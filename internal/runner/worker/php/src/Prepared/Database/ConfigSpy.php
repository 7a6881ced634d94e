<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Closure;
use Illuminate\Config\Repository;
use Illuminate\Container\Container;
use Illuminate\Encryption\EncryptionServiceProvider;
use Illuminate\Support\Facades\Facade;

/** Stands in for the app's config during a migration, to learn which keys that reads. Both hold the very same items. */
final class ConfigSpy extends Repository
{
    /** The key that stands for the whole config. */
    public const ALL = '*';

    /** Laravel's encrypter is made from the whole of `app`, but looks only at these. */
    private const OF_ENCRYPTER = ['app.key' => true, 'app.cipher' => true, 'app.previous_keys' => true];

    /** @var array<string, true> */
    private array $keys = [];

    /** @return array<string, true> the keys that the work read */
    public static function over(Container $app, Closure $work): array
    {
        $real = $app['config'];
        if ($real::class !== Repository::class) {
            $work();

            return [self::ALL => true];
        }
        $spy = new self;
        $spy->items = &$real->items;
        self::bind($app, $spy);
        try {
            $work();
        } finally {
            self::bind($app, $real);
        }

        return $spy->keys;
    }

    public function has(mixed $key): bool
    {
        $this->keys += array_fill_keys(array_filter((array) $key, is_string(...)), true);

        return parent::has($key);
    }

    /** @param mixed $key */
    public function get(mixed $key, mixed $default = null): mixed
    {
        if ($key === 'app' && self::isAskedByEncrypter()) {
            $this->keys += self::OF_ENCRYPTER;
        } elseif (! is_array($key)) {
            $this->keys[$key instanceof \BackedEnum ? $key->value : $key ?? self::ALL] = true;
        }

        return parent::get($key, $default);
    }

    /** @return array<string, mixed> */
    public function getMany(mixed $keys): array
    {
        $values = parent::getMany($keys);
        $this->keys += array_fill_keys(array_keys($values), true);

        return $values;
    }

    /** @return array<string, mixed> */
    public function all(): array
    {
        return $this->get(null);
    }

    /** A provider that extends Laravel's may look at more. */
    private static function isAskedByEncrypter(): bool
    {
        $caller = debug_backtrace(DEBUG_BACKTRACE_PROVIDE_OBJECT | DEBUG_BACKTRACE_IGNORE_ARGS, 3)[2]['object'] ?? null;

        return $caller !== null && $caller::class === EncryptionServiceProvider::class;
    }

    /** Container::instance() would tell those who watch the binding. */
    private static function bind(Container $app, Repository $config): void
    {
        (fn (): object => $this->instances['config'] = $config)->call($app);
        Facade::clearResolvedInstance('config');
    }
}
