<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Illuminate\Database\Connection;
use PDO;
use Probe\Worker\Laravel\Sql;
use RuntimeException;

/** Copies a SQLite database as SQL, with the pragmas that the migration set and that a plain run's later tests would have. */
final class SqliteCopier implements Copier
{
    /** Pragmas that are stored in the database. */
    private const OF_DATABASE = ['user_version', 'application_id', 'journal_mode'];

    /** Pragmas that last as long as the connection. */
    private const OF_CONNECTION = [
        'foreign_keys', 'recursive_triggers', 'ignore_check_constraints', 'legacy_alter_table', 'reverse_unordered_selects', 'automatic_index',
        'trusted_schema', 'writable_schema', 'synchronous', 'busy_timeout', 'cache_size', 'temp_store', 'secure_delete', 'query_only',
    ];

    public function __construct(private readonly Connection $connection) {}

    public function connectionState(): array
    {
        $ask = fn (string $sql): mixed => Sql::query($this->connection->getPdo(), $sql)->fetchColumn();
        $names = [...self::OF_DATABASE, ...self::OF_CONNECTION];

        return array_combine($names, array_map(static fn (string $pragma): mixed => $ask("pragma $pragma"), $names)) + [
            // This pragma cannot be read.
            'case_sensitive_like' => $ask("select 'a' not like 'A'"),
        ];
    }

    public function values(string $exceptTable): iterable
    {
        return SqliteImage::values($this->connection->getPdo(), $exceptTable);
    }

    public function take(string $name, array $stateBefore): array
    {
        $pdo = $this->connection->getPdo();
        $pragmas = array_diff_assoc($this->connectionState(), $stateBefore);
        if ($pdo->inTransaction()) {
            throw new RuntimeException('a migration leaves a transaction open');
        }
        if (! Copiers::isInMemory($this->connection)) {
            $pragmas = array_intersect_key($pragmas, array_flip(self::OF_DATABASE));
        } elseif (self::hasMoreThanItsDatabase($pdo)) {
            throw new RuntimeException('a migration leaves a temporary table or an attached database');
        }

        return ['sql' => SqliteImage::take($pdo), 'pragmas' => $pragmas];
    }

    public function load(array $copy): bool
    {
        [$pdo, $sql] = [$this->connection->getPdo(), Timestamps::renew($copy['sql'], $copy['timestamps'] ?? [])];
        Syncing::without($this->connection, static function () use ($pdo, $sql): void {
            SqliteImage::load($pdo, $sql);
        });
        foreach ($copy['pragmas'] as $pragma => $value) {
            $pdo->exec("pragma $pragma = $value");
        }

        return true;
    }

    private static function hasMoreThanItsDatabase(PDO $pdo): bool
    {
        return Sql::query($pdo, "select name from pragma_database_list where name not in ('main', 'temp') union all select name from sqlite_temp_master")->fetchAll() !== [];
    }
}
