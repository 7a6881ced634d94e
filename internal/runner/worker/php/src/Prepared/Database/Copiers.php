<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Illuminate\Database\Connection;
use Probe\Worker\Prepared\State;

/** Chooses the copier for a connection. */
final class Copiers
{
    public static function of(Connection $connection, State $state): Copier
    {
        return match ($connection->getDriverName()) {
            'sqlite' => new SqliteCopier($connection),
            'pgsql' => new PostgresCopier($connection, $state->databases, $state->slot->scratch),
            default => new MysqlCopier($connection, $state->databases),
        };
    }

    /** Laravel hands such a connection from test to test. Any other is opened anew for each. */
    public static function isInMemory(Connection $connection): bool
    {
        return $connection->getDriverName() === 'sqlite' && $connection->getDatabaseName() === ':memory:';
    }
}
