<?php

declare(strict_types=1);

namespace Probe\Worker\Laravel;

use Closure;
use Illuminate\Testing\ParallelTesting;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Process\Environment;
use Probe\Worker\Suite\Loader;

/**
 * Gives this fork its own copy of each SQLite file that the app's configuration names. Whatever
 * points the tests at the development database, they never open it, and slots never share a file.
 * Processes that a test starts learn of the copy through Laravel's usual variables.
 */
final class Isolation
{
    private const URL_VARIABLES = ['DB_URL', 'DATABASE_URL'];

    /** @var array<string, true> */
    private array $configured = [];

    /** @var array<string, string> */
    private array $copies = [];

    /** @var array{string, string|false, mixed, mixed}|null the copy that DB_DATABASE names since the last boot, and what it was in the environment, $_ENV and $_SERVER */
    private ?array $lent = null;

    private function __construct(private readonly string $root, private readonly string $scratch) {}

    public static function install(Hooks $hooks, Loader $loader, string $root, string $scratch): void
    {
        $isolation = new self($root, $scratch);
        $hooks->around('Illuminate\Foundation\Bootstrap\RegisterProviders', 'bootstrap', $isolation->boot(...));
        $hooks->around('Illuminate\Database\Connectors\ConnectionFactory', 'make', $isolation->connect(...));
        $hooks->around('Illuminate\Foundation\Bootstrap\LoadEnvironmentVariables', 'bootstrap', $isolation->takeBack(...));
        if (is_file("$root/artisan")) {
            $loader->beforeLoading[] = $isolation->redirectVariables(...);
        }
    }

    /** An isolated test starts its process before any app has booted in this one. */
    private function redirectVariables(): void
    {
        if (($copy = $this->existingCopy(['driver' => 'sqlite', 'database' => getenv('DB_DATABASE')])) !== null) {
            Environment::set('DB_DATABASE', $copy);
        }
        foreach (self::URL_VARIABLES as $name) {
            if (str_starts_with((string) getenv($name), 'sqlite') && ($copy = $this->existingCopy(['url' => getenv($name)])) !== null) {
                Environment::set($name, "sqlite:///$copy");
                // Laravel cannot add its own suffix to such an address.
                Environment::set('LARAVEL_PARALLEL_TESTING_WITHOUT_DATABASES', '1');
            }
        }
    }

    /**
     * Another connection may read DB_DATABASE with a default of its own, so the next boot must find it as the first did.
     *
     * @param  list<mixed>  $arguments
     */
    private function takeBack(Closure $original, array $arguments): void
    {
        if ($this->lent !== null && getenv('DB_DATABASE') === $this->lent[0]) {
            Environment::restore('DB_DATABASE', ...array_slice($this->lent, 1));
        }
        $this->lent = null;
        $original(...$arguments);
    }

    /** @param list<mixed> $arguments */
    private function boot(Closure $original, array $arguments): void
    {
        $app = $arguments[0];
        $this->noteFiles($app['config']);
        $this->redirectDefault($app['config']);
        $original(...$arguments);
        $this->noteFiles($app['config']);

        // Laravel would add a second database of its own, beside the development one.
        $app->afterResolving(ParallelTesting::class, static function (ParallelTesting $parallel) use ($app): void {
            $parallel->resolveOptionsUsing(static fn (string $option): mixed => $option === 'without_databases' && (Connections::default($app['config'])['driver'] ?? null) === 'sqlite'
                ? true
                : $_SERVER['LARAVEL_PARALLEL_TESTING_'.strtoupper($option)] ?? false);
        });
    }

    /** @param list<mixed> $arguments */
    private function connect(Closure $original, array $arguments): mixed
    {
        if (($arguments[0]['driver'] ?? null) === 'sqlite') {
            $arguments[0] = self::mapFiles($arguments[0], fn (string $file): ?string => isset($this->configured[$file]) ? $this->copyOf($file) : null);
        }

        return $original(...$arguments);
    }

    /** The configuration and the variables tell the truth about the default connection, for code that opens the file itself. */
    private function redirectDefault(object $config): void
    {
        $key = 'database.connections.'.$config->get('database.default');
        $connection = (array) $config->get($key);
        if (($copy = $this->existingCopy($connection)) === null) {
            return;
        }
        $config->set($key, ['url' => null, 'database' => $copy] + Connections::parse($connection));
        if (in_array(getenv('DB_DATABASE'), [false, $connection['database'] ?? null], true)) {
            $this->lent = [$copy, getenv('DB_DATABASE'), $_ENV['DB_DATABASE'] ?? null, $_SERVER['DB_DATABASE'] ?? null];
            Environment::set('DB_DATABASE', $copy);
        }
        foreach (self::URL_VARIABLES as $name) {
            if (! empty($connection['url']) && getenv($name) === $connection['url']) {
                Environment::set($name, "sqlite:///$copy");
            }
        }
    }

    private function noteFiles(object $config): void
    {
        foreach ((array) $config->get('database.connections') as $connection) {
            if (is_array($connection) && (($connection = Connections::parse($connection))['driver'] ?? null) === 'sqlite') {
                self::mapFiles($connection, function (string $file): null {
                    $this->configured[$file] = true;

                    return null;
                });
            }
        }
    }

    /** @param array<string, mixed> $connection */
    private function existingCopy(array $connection): ?string
    {
        $connection = Connections::parse($connection);
        $file = ($connection['driver'] ?? null) === 'sqlite' ? Connections::sqliteFile($connection['database'] ?? null) : null;

        return $file !== null && is_file($copy = $this->copyOf($file)) ? $copy : null;
    }

    private function copyOf(string $file): string
    {
        if (str_starts_with($file, "$this->scratch/")) {
            return $file;
        }
        $source = str_starts_with($file, '/') ? $file : "$this->root/$file";
        $source = realpath($source) ?: $source;
        $copy = $this->copies[$source] ?? $this->scratch.'/'.hash('xxh32', $source).'-'.basename($source);
        if (! isset($this->copies[$source]) && is_file($source) && ! is_file($copy)) {
            foreach (['', '-wal'] as $suffix) {
                is_file($source.$suffix) && copy($source.$suffix, $copy.$suffix);
            }
            $this->copies[$source] = $copy;
        }

        return $copy;
    }

    /**
     * Calls $replace for each file of a connection, also under `read` and `write`. Null keeps the file.
     *
     * @param  array<mixed>  $connection
     * @return array<mixed>
     */
    private static function mapFiles(array $connection, Closure $replace): array
    {
        foreach ($connection as $key => $value) {
            if ($key === 'database' && ($file = Connections::sqliteFile($value)) !== null) {
                $connection[$key] = $replace($file) ?? $value;
            } elseif (is_array($value) && ($key === 'read' || $key === 'write' || is_int($key))) {
                $connection[$key] = self::mapFiles($value, $replace);
            }
        }

        return $connection;
    }
}
