<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Closure;
use Probe\Worker\Hook\Hooks;

/** The hooks through which a migration is watched. They must be set before their classes load, and do nothing outside a migration. */
final class Probes
{
    private const CACHE = ['get', 'put', 'add', 'forget', 'flush'];

    /** Methods that reach outside the process where no file is seen, each with what to call that. */
    private const OUTSIDE = [
        'Illuminate\Cache\FileStore' => [self::CACHE, 'the file cache'],
        'Illuminate\Cache\MemcachedStore' => [self::CACHE, 'Memcached'],
        'Illuminate\Cache\ApcStore' => [self::CACHE, 'APCu'],
        'Illuminate\Redis\Connections\Connection' => [['command'], 'Redis'],
        'Illuminate\Redis\RedisManager' => [['connection'], 'Redis'],
        'GuzzleHttp\Handler\CurlFactory' => [['create'], 'the network'],
        'GuzzleHttp\Handler\StreamHandler' => [['__invoke'], 'the network'],
        'Symfony\Component\Mailer\Transport\Smtp\SmtpTransport' => [['send'], 'the network'],
    ];

    /** The dispatchers that keep events from the app's own, as in withoutEvents(). */
    private const SILENCERS = ['Illuminate\Events\NullDispatcher', 'Illuminate\Support\Testing\Fakes\EventFake'];

    /** The one that is running. */
    public ?Migration $migration = null;

    public function __construct(Hooks $hooks)
    {
        $hooks->around('Illuminate\Database\Migrations\Migrator', 'runMigration', fn (Closure $original, array $arguments): mixed => $this->step($arguments[0], $original, $arguments), required: false);
        $hooks->around('Illuminate\Database\Seeder', '__invoke', fn (Closure $original, array $arguments, object $seeder): mixed => $this->step($seeder, $original, $arguments), required: false);
        foreach (self::SILENCERS as $class) {
            $hooks->around($class, 'dispatch', function (Closure $original, array $arguments): mixed {
                $this->migration?->hearSilenced($arguments[0]);

                return $original(...$arguments);
            }, required: false);
        }
        foreach (self::OUTSIDE as $class => [$methods, $what]) {
            foreach ($methods as $method) {
                $hooks->around($class, $method, function (Closure $original, array $arguments) use ($what): mixed {
                    $this->migration?->reachesOutside("uses $what");

                    return $original(...$arguments);
                }, required: false);
            }
        }
    }

    /** @param list<mixed> $arguments */
    private function step(object $step, Closure $original, array $arguments): mixed
    {
        return $this->migration === null ? $original(...$arguments) : $this->migration->step($step, static fn (): mixed => $original(...$arguments));
    }
}
