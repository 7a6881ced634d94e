<?php

declare(strict_types=1);

namespace Probe\Worker\Confine;

use Closure;
use Probe\Worker\Hook\Hooks;
use Symfony\Component\Process\Process;

/** Has the usual libraries for programs, HTTP, Redis, Memcached and mail tell Outbound of what they are about to do. */
final class Clients
{
    private const REDIS_READS = '/^(m?get|exists|p?ttl|type|strlen|ping|info|keys|[hsz]?scan|h(m?get|getall|exists|keys|vals|len)|s(members|ismember|card)|l(range|len|index)|z(range|score|card|count))$/';

    /** Methods that may change a service, each with its name. Those of Redis go past its command(). */
    private const WRITES = [
        'Illuminate\Redis\Connections\Connection' => [['client'], 'Redis'],
        'Illuminate\Redis\Connections\PhpRedisConnection' => [['pipeline', 'transaction'], 'Redis'],
        'Illuminate\Cache\MemcachedStore' => [['put', 'putMany', 'add', 'increment', 'decrement', 'forget', 'flush'], 'Memcached'],
        'Symfony\Component\Mailer\Transport\Smtp\SmtpTransport' => [['send'], 'a mail server'],
    ];

    /**
     * Methods that change nothing of the user's. They load a schema dump into the database being migrated, ask for Composer's
     * version or the terminal's size, or make a client whose commands are checked.
     */
    private const HARMLESS = [
        'Illuminate\Redis\Connectors\PhpRedisConnector' => ['createClient', 'createRedisClusterInstance'],
        'Illuminate\Cache\MemcachedConnector' => ['connect'],
        'Illuminate\Database\Schema\SqliteSchemaState' => ['load'],
        'Illuminate\Database\Schema\MySqlSchemaState' => ['load'],
        'Illuminate\Database\Schema\MariaDbSchemaState' => ['load'],
        'Illuminate\Database\Schema\PostgresSchemaState' => ['load'],
        'Illuminate\Support\Composer' => ['getVersion'],
        'Symfony\Component\Console\Terminal' => ['readFromProcess', 'hasSttyAvailable'],
    ];

    public static function hook(Hooks $hooks): void
    {
        $ofRequest = static fn (array $arguments): Attempt => Attempt::request($arguments[0]->getMethod(), (string) $arguments[0]->getUri());
        $ofAddress = static fn (array $arguments): Attempt => Attempt::request($arguments[0], $arguments[1]);
        self::check($hooks, 'GuzzleHttp\Handler\CurlFactory', 'create', $ofRequest);
        self::check($hooks, 'GuzzleHttp\Handler\StreamHandler', '__invoke', $ofRequest);
        self::check($hooks, 'Symfony\Component\HttpClient\CurlHttpClient', 'request', $ofAddress);
        self::check($hooks, 'Symfony\Component\HttpClient\NativeHttpClient', 'request', $ofAddress);
        self::check($hooks, Process::class, 'start', static fn (array $arguments, Process $process): Attempt => Attempt::program($process->getCommandLine()));
        self::check($hooks, 'Illuminate\Redis\Connections\Connection', 'command', static function (array $arguments): Attempt {
            $command = strtolower($arguments[0]);

            return Attempt::service('Redis', $command, onlyReads: self::readsRedis($command));
        });
        foreach (['get', 'many'] as $method) {
            self::check($hooks, 'Illuminate\Cache\MemcachedStore', $method, static fn (): Attempt => Attempt::service('Memcached', $method, onlyReads: true));
        }
        foreach (self::WRITES as $class => [$methods, $name]) {
            foreach ($methods as $method) {
                self::check($hooks, $class, $method, static fn (): Attempt => Attempt::service($name, $method));
            }
        }
        foreach (self::HARMLESS as $class => $methods) {
            foreach ($methods as $method) {
                $hooks->around($class, $method, self::unchecked(...), required: false);
            }
        }
    }

    public static function readsRedis(string $command): bool
    {
        return preg_match(self::REDIS_READS, strtolower($command)) === 1;
    }

    /** @param list<mixed> $arguments */
    private static function unchecked(Closure $original, array $arguments): mixed
    {
        [$listener, Outbound::$beforeProgram] = [Outbound::$beforeProgram, null];
        try {
            return Outbound::under(null, static fn (): mixed => $original(...$arguments));
        } finally {
            Outbound::$beforeProgram = $listener;
        }
    }

    /** @param Closure(list<mixed>, mixed): Attempt $describe is given the method's arguments and its object */
    private static function check(Hooks $hooks, string $class, string $method, Closure $describe): void
    {
        $hooks->around($class, $method, static function (Closure $original, array $arguments, object $client) use ($describe): mixed {
            $work = static fn (): mixed => $original(...$arguments);

            return Outbound::isChecked() || Outbound::$beforeProgram !== null ? Outbound::make($describe($arguments, $client), $work) : $work();
        }, required: false);
    }
}
