<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use Illuminate\Container\Container;
use Illuminate\Database\Connectors\ConnectionFactory;
use PDO;
use PDOException;
use Probe\Worker\Laravel\Sql;

/** A database server, reached with the app's credentials over a connection of Probe's own. It notes who made each database on the server itself. */
abstract class Server
{
    public const DRIVERS = ['mysql', 'mariadb', 'pgsql'];

    private const CONNECT_SECONDS = 5;

    /**
     * @param  array<string, mixed>  $config
     * @param  string  $configured  the database that the app names
     */
    final protected function __construct(protected readonly array $config, public readonly string $configured) {}

    /** @param array<string, mixed> $config a connection's, with its URL parsed */
    public static function of(array $config, string $configured): self
    {
        $config = ($config['write'][0] ?? $config['write'] ?? []) + $config;

        return $config['driver'] === 'pgsql' ? new Postgres($config, $configured) : new Mysql($config, $configured);
    }

    abstract public static function quote(string $name): string;

    abstract public function exists(string $name): bool;

    abstract public function create(string $name, Owner $owner): void;

    /** Creates a database with the schema and rows of the configured one, whose own sessions it leaves alone. */
    abstract public function copyTo(string $name, Owner $owner): void;

    /** Also ends the sessions that a killed test left in it. */
    abstract public function drop(string $name): void;

    /** @return array<string, Owner> the databases that Probe made, by name */
    abstract public function made(): array;

    /** Whether a database has a migration in its table of those. */
    public function isMigrated(string $database, string $table): bool
    {
        try {
            return Sql::query($this->connect($database), 'select 1 from '.static::quote($table))->fetch() !== false;
        } catch (PDOException) {
            return false;
        }
    }

    public function connect(string $database): PDO
    {
        $config = ['database' => $database] + $this->config;
        $config['options'] = [PDO::ATTR_PERSISTENT => false, PDO::ATTR_ERRMODE => PDO::ERRMODE_EXCEPTION, PDO::ATTR_TIMEOUT => self::CONNECT_SECONDS] + ($config['options'] ?? []);
        if (is_array($config['host'] ?? null)) {
            $config['host'] = reset($config['host']);
        }

        return (new ConnectionFactory(Container::getInstance()))->createConnector($config)->connect($config);
    }
}
