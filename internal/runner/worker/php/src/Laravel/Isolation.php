<?php

declare(strict_types=1);

namespace Probe\Worker\Laravel;

use Closure;
use Illuminate\Contracts\Config\Repository;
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

    /** @var array<string, true> the files that the configuration names, by their absolute paths */
    private array $configured = [];

    /** @var array{string, string|false, mixed, mixed}|null the copy that DB_DATABASE names since the last boot, and what it was in the environment, $_ENV and $_SERVER */
    private ?array $lent = null;

    private function __construct(private readonly SqliteCopies $copies, private readonly SqliteNames $names) {}

    public static function install(Hooks $hooks, Loader $loader, AppPaths $paths, string $root, SqliteCopies $copies, SqliteNames $names): void
    {
        $isolation = new self($copies, $names);
        $paths->moves[] = $isolation->moved(...);
        $hooks->around('Illuminate\Foundation\Bootstrap\RegisterProviders', 'bootstrap', $isolation->boot(...));
        $hooks->around('Illuminate\Foundation\Bootstrap\BootProviders', 'bootstrap', $isolation->noteLateFiles(...), required: false);
        $hooks->around('Illuminate\Database\Connectors\ConnectionFactory', 'make', $isolation->connect(...));
        $hooks->around('Illuminate\Database\Connectors\SQLiteConnector', 'connect', static function (Closure $original, array $arguments) use ($copies): mixed {
            $copies->catchUp((string) ($arguments[0]['database'] ?? ''));

            return $original(...$arguments);
        });
        $hooks->around('Illuminate\Foundation\Bootstrap\LoadEnvironmentVariables', 'bootstrap', $isolation->takeBack(...));
        if (is_file("$root/artisan")) {
            $loader->beforeLoading[] = $isolation->redirectVariables(...);
        }
    }

    /** An isolated test starts its process before any app has booted in this one. */
    private function redirectVariables(): void
    {
        $copy = $this->existingCopy(['driver' => 'sqlite', 'database' => getenv('DB_DATABASE')]);
        if ($copy !== null) {
            Environment::set('DB_DATABASE', $copy);
        }
        foreach (self::URL_VARIABLES as $name) {
            $copy = str_starts_with((string) getenv($name), 'sqlite') ? $this->existingCopy(['url' => getenv($name)]) : null;
            if ($copy !== null) {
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
        $this->copies->beginApp();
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

    /**
     * Testbench calls a test's `defineEnvironment()` between registering the providers and booting them.
     * A temporary file that is named there is the test's own, and needs no copy.
     *
     * @param  list<mixed>  $arguments
     */
    private function noteLateFiles(Closure $original, array $arguments): void
    {
        $config = $arguments[0]['config'];
        foreach (array_diff($this->filesIn($config), array_keys($this->configured)) as $file) {
            if ($this->names->isShared($file)) {
                $this->configured[$file] = true;
                $this->copies->expectResets($file);
            }
        }
        $original(...$arguments);
    }

    /** @param list<mixed> $arguments */
    private function connect(Closure $original, array $arguments): mixed
    {
        if (($arguments[0]['driver'] ?? null) === 'sqlite') {
            $arguments[0] = self::mapFiles($arguments[0], fn (string $file): ?string => isset($this->configured[$this->copies->absolute($file)]) ? $this->copies->of($file) : null);
        }

        return $original(...$arguments);
    }

    /**
     * The configuration and the variables tell the truth about the default connection, for code that opens the file itself.
     *
     * @param  Repository  $config
     */
    private function redirectDefault(object $config): void
    {
        $key = 'database.connections.'.$config->get('database.default');
        $connection = (array) $config->get($key);
        $copy = $this->existingCopy($connection);
        if ($copy === null) {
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

    /** @param Repository $config */
    private function noteFiles(object $config): void
    {
        $this->configured += array_fill_keys($this->filesIn($config), true);
    }

    /**
     * @param  Repository  $config
     * @return list<string> the absolute path of each SQLite file that the configuration names
     */
    private function filesIn(object $config): array
    {
        $files = [];
        foreach ((array) $config->get('database.connections') as $connection) {
            $connection = is_array($connection) ? Connections::parse($connection) : [];
            if (($connection['driver'] ?? null) === 'sqlite') {
                self::mapFiles($connection, function (string $file) use (&$files): null {
                    $files[] = $this->copies->absolute($file);

                    return null;
                });
            }
        }

        return $files;
    }

    /** @param array<string, mixed> $connection */
    private function existingCopy(array $connection): ?string
    {
        $connection = Connections::parse($connection);
        $file = ($connection['driver'] ?? null) === 'sqlite' ? Connections::sqliteFile($connection['database'] ?? null) : null;
        if ($file === null) {
            return null;
        }
        $copy = $this->copies->of($file);
        if (! is_file($copy)) {
            return null;
        }
        // Once a variable names the copy, the configuration no longer names the original.
        $this->configured[$this->copies->absolute($file)] = true;

        return $copy;
    }

    /** The copy of a configured file, for a test that resets or inspects it by its path. */
    private function moved(string $path): ?string
    {
        // Where DB_DATABASE names a server's database, the unused SQLite connection takes that for a file.
        return isset($this->configured[$path]) && str_contains(basename($path), '.') ? $this->copies->of($path) : null;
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
            $file = $key === 'database' ? Connections::sqliteFile($value) : null;
            if ($file !== null) {
                $connection[$key] = $replace($file) ?? $value;
            } elseif (is_array($value) && ($key === 'read' || $key === 'write' || is_int($key))) {
                $connection[$key] = self::mapFiles($value, $replace);
            }
        }

        return $connection;
    }
}
