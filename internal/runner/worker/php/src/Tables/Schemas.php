<?php

declare(strict_types=1);

namespace Probe\Worker\Tables;

use Illuminate\Database\Connection;
use PDOException;

/** Chooses the reader for a connection's database. */
final class Schemas
{
    /** Null if the database cannot be told apart by table. */
    public static function read(Connection $connection): ?Schema
    {
        try {
            return match ($connection->getDriverName()) {
                'sqlite' => SqliteSchema::read($connection),
                'pgsql' => PostgresSchema::read($connection),
                'mysql', 'mariadb' => MysqlSchema::read($connection),
                default => null,
            };
        } catch (PDOException) {
            return null;
        }
    }
}
