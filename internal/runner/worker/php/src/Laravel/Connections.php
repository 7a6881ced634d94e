<?php

declare(strict_types=1);

namespace Probe\Worker\Laravel;

use Illuminate\Container\Container;
use Illuminate\Contracts\Config\Repository;
use Illuminate\Database\DatabaseManager;
use Illuminate\Database\Eloquent\Model;
use Illuminate\Support\ConfigurationUrlParser;
use InvalidArgumentException;

/** Reads the settings of Laravel's database connections. */
final class Connections
{
    /**
     * A malformed URL stays as it is, for Laravel to report if the connection is used.
     *
     * @param  array<string, mixed>  $connection
     * @return array<string, mixed> the settings, with those that the URL gives
     */
    public static function parse(array $connection): array
    {
        try {
            return empty($connection['url']) ? $connection : (new ConfigurationUrlParser)->parseConfiguration($connection);
        } catch (InvalidArgumentException) {
            return $connection;
        }
    }

    /**
     * @param  Repository  $config
     * @return array<string, mixed> the default connection's settings, parsed
     */
    public static function default(object $config): array
    {
        return self::parse((array) $config->get('database.connections.'.$config->get('database.default')));
    }

    /** The app's own, also where a test has mocked the DB facade. */
    public static function manager(): DatabaseManager
    {
        $bound = Container::getInstance()['db'];
        $resolver = is_a($bound, 'Mockery\LegacyMockInterface') ? Model::getConnectionResolver() : null;

        return $resolver instanceof DatabaseManager ? $resolver : $bound;
    }

    /** The file that an SQLite connection's `database` names, or null if it is in memory. */
    public static function sqliteFile(mixed $database): ?string
    {
        if (! is_string($database) || preg_match('/^$|:memory:|[?&]mode=memory/', $database)) {
            return null;
        }

        return str_starts_with($database, 'file:') ? rawurldecode((string) preg_replace('#^file:(//)?|\?.*$#', '', $database)) : $database;
    }
}
