<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use Closure;
use Illuminate\Container\Container;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Laravel\Connections;
use Probe\Worker\Process\Environment;

/**
 * Points the default connection, and every other that names the same database, one of its companions or a copied one, at the slot's
 * databases, before any provider runs. Processes that a test starts learn of it through Laravel's usual variables.
 */
final class Redirect
{
    /** @var array<string, array{string|false, mixed, mixed}> what each variable was in the environment, $_ENV and $_SERVER */
    private array $lent = [];

    /** @var array<string, true> the databases that the app's configuration names, and that the slot has none in place of */
    private array $shared = [];

    private ?string $default = null;

    /** @param (Closure(): void)|null $onAdopting is called whenever the default connection is found to lead to a server */
    public function __construct(Hooks $hooks, private readonly Databases $databases, private readonly ?Closure $onAdopting = null)
    {
        $hooks->around('Illuminate\Foundation\Bootstrap\RegisterProviders', 'bootstrap', function (Closure $original, array $arguments): void {
            $this->apply($arguments[0]);
            $original(...$arguments);
            $this->apply($arguments[0]);
        });
        $hooks->around('Illuminate\Database\Connectors\ConnectionFactory', 'make', function (Closure $original, array $arguments): mixed {
            $arguments[0] = $this->redirected($arguments[0]);

            return $original(...$arguments);
        });
        foreach (['MySqlConnector', 'PostgresConnector'] as $connector) {
            $hooks->around("Illuminate\\Database\\Connectors\\$connector", 'connect', static fn (Closure $original, array $arguments): mixed => $databases->owns($arguments[0]['database'] ?? null)
                ? $databases->open($arguments[0], static fn (): mixed => $original(...$arguments))
                : $original(...$arguments));
        }
        // Each boot must read the configured name, also that of an isolated test.
        $hooks->around('Illuminate\Foundation\Bootstrap\LoadEnvironmentVariables', 'bootstrap', function (Closure $original, array $arguments): void {
            $this->takeBack();
            $original(...$arguments);
        });
        $hooks->around('Illuminate\Testing\ParallelTesting', 'callTearDownTestCaseCallbacks', function (Closure $original, array $arguments): void {
            $original(...$arguments);
            $this->takeBack();
        }, required: false);
    }

    /** @return array<string, mixed>|null the default connection's settings, if it is to a server */
    public static function defaultOf(Container $app): ?array
    {
        $connection = Connections::default($app['config']);

        return self::isToServer($connection) ? $connection : null;
    }

    /** It is safe to call again, as it must be when the default connection may have changed. */
    public function apply(Container $app): void
    {
        if (! empty($_SERVER['LARAVEL_PARALLEL_TESTING_WITHOUT_DATABASES'])) {
            return;
        }
        $default = self::defaultOf($app);
        $this->default = $default === null ? null : $this->databases->adopt((string) $default['database']);
        if ($default !== null) {
            $this->onAdopting?->__invoke();
        }
        $this->databases->adoptCopies();
        foreach (array_filter((array) $app['config']->get('database.connections'), is_array(...)) as $name => $connection) {
            $parsed = Connections::parse($connection);
            $redirected = $this->redirected($parsed);
            $this->noteShared($redirected['write']['database'] ?? $redirected['database'] ?? null);
            if ($redirected !== $parsed) {
                $app['config']->set("database.connections.$name", (isset($connection['url']) ? ['url' => null] : []) + $redirected);
                if ($app->resolved('db')) {
                    $app['db']->purge($name);
                }
            }
        }
        if ($default !== null) {
            $this->lendVariables((string) $default['database']);
        }
    }

    /** The name that the app gives its default database, if that is on a server. */
    public function configuredDefault(): ?string
    {
        return $this->default;
    }

    /** False for a database that a test names as it goes, such as a new tenant's. */
    public function isShared(mixed $database): bool
    {
        return is_scalar($database) && isset($this->shared["$database"]);
    }

    private function noteShared(mixed $database): void
    {
        if (is_scalar($database) && ! str_contains("$database", $this->databases->token)) {
            $this->shared["$database"] = true;
        }
    }

    /**
     * @param  array<string, mixed>  $connection
     * @return array<string, mixed>
     */
    private function redirected(array $connection): array
    {
        return in_array($connection['driver'] ?? null, Server::DRIVERS, true) ? $this->renamed($connection) : $connection;
    }

    /**
     * @param  array<mixed>  $settings
     * @return array<mixed>
     */
    private function renamed(array $settings): array
    {
        foreach ($settings as $key => $value) {
            $name = $key === 'database' ? $this->databases->inPlaceOf($value) : null;
            if ($name !== null) {
                $settings[$key] = $name;
                // A pooler's alias would still lead to the configured database.
                unset($settings['connect_via_database'], $settings['connect_via_port']);
            } elseif (is_array($value) && (is_int($key) || in_array($key, ['read', 'write', 'direct'], true))) {
                $settings[$key] = $this->renamed($value);
            }
        }

        return $settings;
    }

    private function lendVariables(string $configured): void
    {
        $name = $this->databases->inPlaceOf($configured);
        if ($name === null) {
            return;
        }
        $this->lend('DB_DATABASE', $name);
        foreach (['DB_URL', 'DATABASE_URL'] as $variable) {
            $url = $_SERVER[$variable] ?? $_ENV[$variable] ?? getenv($variable);
            $parsed = is_string($url) ? Connections::parse(['url' => $url]) : [];
            if (self::isToServer($parsed) && (string) $parsed['database'] === $configured) {
                $this->lend($variable, (string) preg_replace('#^([^/]*//[^/?]*/)[^?]*#', '${1}'.rawurlencode($name), $url));
            }
        }
    }

    private function lend(string $name, string $value): void
    {
        $this->lent[$name] ??= [getenv($name), $_ENV[$name] ?? null, $_SERVER[$name] ?? null];
        Environment::set($name, $value);
    }

    private function takeBack(): void
    {
        foreach ($this->lent as $name => $before) {
            Environment::restore($name, ...$before);
        }
        $this->lent = [];
    }

    /** @param array<string, mixed> $connection */
    private static function isToServer(array $connection): bool
    {
        return in_array($connection['driver'] ?? null, Server::DRIVERS, true) && ! empty($connection['database']);
    }
}
