<?php

declare(strict_types=1);

namespace Probe\Worker\Confine;

use Closure;
use LogicException;
use Probe\Worker\Hook\Hooks;

/** Refuses requests through the usual HTTP clients and PHP's own streams, and the use of Laravel's other services. */
final class Network
{
    /** Each client's method that sends, and the number of its argument that is the request or the address. */
    private const CLIENTS = [
        'GuzzleHttp\Handler\CurlFactory' => ['create', 0],
        'GuzzleHttp\Handler\StreamHandler' => ['__invoke', 0],
        'Symfony\Component\HttpClient\CurlHttpClient' => ['request', 1],
        'Symfony\Component\HttpClient\NativeHttpClient' => ['request', 1],
    ];

    private const SERVICES = [
        'Illuminate\Redis\RedisManager' => [['connection'], 'Redis'],
        'Illuminate\Redis\Connections\Connection' => [['command'], 'Redis'],
        'Illuminate\Cache\MemcachedStore' => [['put', 'putMany', 'add', 'increment', 'decrement', 'forget', 'flush'], 'Memcached'],
        'Symfony\Component\Mailer\Transport\Smtp\SmtpTransport' => [['send'], 'a mail server'],
    ];

    /** Why HTTP is refused, or null while it is allowed. */
    private ?string $http = null;

    /** The same for the other services. */
    private ?string $services = null;

    public function __construct(Hooks $hooks)
    {
        foreach (self::CLIENTS as $class => [$method, $at]) {
            $hooks->around($class, $method, function (Closure $original, array $arguments) use ($at): mixed {
                if ($this->http !== null) {
                    throw self::refusal((string) (is_object($arguments[$at]) ? $arguments[$at]->getUri() : $arguments[$at]), $this->http);
                }

                return $original(...$arguments);
            }, required: false);
        }
        foreach (self::SERVICES as $class => [$methods, $name]) {
            foreach ($methods as $method) {
                $hooks->around($class, $method, function (Closure $original, array $arguments) use ($name): mixed {
                    return $this->services === null ? $original(...$arguments) : throw new LogicException("Probe refused to use $name, because $this->services");
                }, required: false);
            }
        }
    }

    /** It names only the host, since the rest of an address may hold a secret. */
    public static function refusal(string $url, string $reason): LogicException
    {
        return new LogicException('Probe refused a request to '.(parse_url($url, PHP_URL_HOST) ?: 'a server').", because $reason");
    }

    /** Each argument is the reason to give, or null to allow that again. */
    public function refuse(?string $http, ?string $services): void
    {
        [$this->http, $this->services] = [$http, $services];
        RefusingStream::refuse($http);
    }
}
