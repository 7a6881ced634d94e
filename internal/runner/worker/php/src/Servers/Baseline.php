<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use Closure;
use Illuminate\Container\Container;
use Illuminate\Database\Connection;
use Probe\Worker\Laravel\Connections;
use Probe\Worker\Prepared\Database\Copier;
use Probe\Worker\Prepared\Database\MysqlCopier;
use Probe\Worker\Prepared\Database\PostgresCopier;
use Probe\Worker\Record\FileStream;
use RuntimeException;

/**
 * Gives a test file that does not migrate afresh the slot's database as it was before any test committed to it.
 *
 * A class whose tests may have committed leaves a mark. Only then does the next such class pay for comparing the database
 * with its baseline, a copy from when it had no mark. Each method takes the name of a default database, and covers its companions.
 */
final class Baseline
{
    private bool $isBusy = false;

    /** @param string $scratch the fork's folder */
    public function __construct(private readonly Databases $databases, private readonly string $scratch) {}

    /** Whether the SQL that runs now is Probe's own. */
    public function isBusy(): bool
    {
        return $this->isBusy;
    }

    /** Runs SQL of Probe's own, which is no test's use of the database. */
    public function unnoticed(Closure $work): mixed
    {
        [$was, $this->isBusy] = [$this->isBusy, true];
        try {
            return $work();
        } finally {
            $this->isBusy = $was;
        }
    }

    /** Undoes what other classes, and other forks, may have committed. */
    public function restore(string $database, TestClass $class): void
    {
        $mark = $this->read($this->databases->markFile($database));
        if ($mark === null || $mark === $this->markOf($class) || ($class->dependsOnOthers() && str_starts_with($mark, $this->fork()))) {
            return;
        }
        $this->outsideTransactions($database, function (array $connections) use ($database): void {
            // To connect may have made the database anew.
            if ($this->isMarked($database) && ! $this->load($database, $connections)) {
                $this->renew($database, $connections);
            }
            $this->unmark($database);
        });
    }

    /** Call it before a test may commit. */
    public function take(string $database): void
    {
        $file = $this->databases->baselineFile($database);
        if ($this->isMarked($database) || FileStream::unseen(static fn (): bool => file_exists($file))) {
            return;
        }
        $this->outsideTransactions($database, function (array $connections) use ($file): void {
            try {
                $copies = array_map(fn (Connection $connection): array => $this->copier($connection)->take($this->imageName($connection), []), $connections);
            } catch (RuntimeException) {
                // Without a copy, the database is made anew after each mark.
                $copies = [];
            }
            FileStream::unseen(fn (): null => $this->save($file, $connections, $copies));
        });
    }

    public function mark(string $database, TestClass $class): void
    {
        FileStream::unseen(function () use ($database, $class): void {
            if (! is_dir($this->databases->prepared)) {
                @mkdir($this->databases->prepared, 0700, true);
            }
            file_put_contents($this->databases->markFile($database), $this->markOf($class));
        });
    }

    public function unmark(string $database): void
    {
        $this->remove($this->databases->markFile($database));
    }

    /** Says that migrations are changing the database. Unless it is marked, what they leave is to be the next baseline. */
    public function outdate(string $database): void
    {
        if (! $this->isMarked($database)) {
            $this->remove($this->databases->baselineFile($database));
        }
    }

    /**
     * Runs work with each database's connection, by the database's name. A transaction that a test has begun has
     * no statement yet, so it can be begun again afterwards.
     *
     * @param  Closure(array<string, Connection>): mixed  $work
     */
    public function outsideTransactions(string $database, Closure $work): void
    {
        $levels = array_map(static fn (Connection $connection): int => $connection->transactionLevel(), $this->open($database));
        [$app, $manager] = [Container::getInstance(), Connections::manager()];
        foreach (array_keys(array_filter($levels)) as $name) {
            $manager->connection($name)->rollBack(0);
        }
        // The test may have put a mock in the manager's place.
        $bound = $app['db'];
        $bind = Closure::bind(static fn (object $instance): object => $app->instances['db'] = $instance, null, Container::class);
        $bind($manager);
        try {
            $this->unnoticed(fn (): mixed => $work($this->connect($database)));
        } finally {
            $bind($bound);
        }
        foreach ($levels as $name => $level) {
            for (; $level > 0; $level--) {
                $manager->connection($name)->beginTransaction();
            }
        }
    }

    /** @param array<string, Connection> $connections */
    private function load(string $database, array $connections): bool
    {
        $copies = unserialize($this->read($this->databases->baselineFile($database)) ?? serialize([]), ['allowed_classes' => false]);
        foreach ($connections as $name => $connection) {
            if (! is_array($copies[$name] ?? null) || ! $this->copier($connection)->load($copies[$name])) {
                return false;
            }
        }

        return true;
    }

    /**
     * Each companion also gets a file, since a template on the server lasts as long as the file that names it.
     *
     * @param  array<string, Connection>  $connections
     * @param  array<string, array<string, mixed>>  $copies
     */
    private function save(string $file, array $connections, array $copies): null
    {
        foreach (array_unique([...array_map($this->databases->baselineFile(...), array_keys($connections)), $file]) as $path) {
            file_put_contents("$path.new", serialize($copies));
            rename("$path.new", $path);
        }

        return null;
    }

    /** @param array<string, Connection> $connections */
    private function renew(string $database, array $connections): void
    {
        $open = $this->open($database);
        foreach ($open as $connection) {
            $connection->disconnect();
        }
        $this->databases->create($connections[$database]->getConfig());
        foreach ($open as $connection) {
            $connection->reconnect();
        }
    }

    /** @return array<string, Connection> the app's connections to these databases that have been used, by their own names */
    private function open(string $database): array
    {
        $connections = (array) Connections::manager()->getConnections();

        return array_filter($connections, fn (Connection $connection): bool => $this->databases->defaultFor((string) $connection->getDatabaseName()) === $database);
    }

    /** @return array<string, Connection> */
    private function connect(string $database): array
    {
        $app = Container::getInstance();
        $settings = (array) $app['config']->get('database.connections');
        $connections = [];
        foreach ([$app['db']->getDefaultConnection(), ...array_keys($settings)] as $key) {
            $name = Connections::parse((array) ($settings[$key] ?? []))['database'] ?? null;
            if ($this->databases->owns($name) && ! isset($connections[$name]) && $this->databases->defaultFor($name) === $database) {
                $connections[$name] = $app['db']->connection($key);
                if ($connections[$name]->getRawPdo() === null) {
                    $connections[$name]->reconnect();
                }
                $connections[$name]->getPdo();
            }
        }

        return $connections;
    }

    private function copier(Connection $connection): Copier
    {
        return $connection->getDriverName() === 'pgsql' ? new PostgresCopier($connection, $this->databases, $this->scratch) : new MysqlCopier($connection, $this->databases);
    }

    private function imageName(Connection $connection): string
    {
        $file = $this->databases->baselineFile($connection->getDatabaseName());
        // To take the next database's copy drops the templates that have no file.
        FileStream::unseen(fn (): bool => touch("$this->scratch/".basename($file)));

        return basename($file);
    }

    private function isMarked(string $database): bool
    {
        return $this->read($this->databases->markFile($database)) !== null;
    }

    private function markOf(TestClass $class): string
    {
        return $this->fork().$class->name;
    }

    /** A fork leads a process group, which its isolated tests are in too. */
    private function fork(): string
    {
        return $this->databases->call.' '.(function_exists('posix_getpgrp') ? posix_getpgrp() : getmypid()).' ';
    }

    private function read(string $file): ?string
    {
        return FileStream::unseen(static fn (): ?string => file_exists($file) ? (string) file_get_contents($file) : null);
    }

    private function remove(string $file): void
    {
        FileStream::unseen(static fn (): bool => file_exists($file) && unlink($file));
    }
}
