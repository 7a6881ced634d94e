<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Illuminate\Database\Connection;
use PDO;
use PDOException;
use Probe\Worker\Laravel\Sql;
use Probe\Worker\Servers\Databases;
use Probe\Worker\Servers\Mysql;
use RuntimeException;

/**
 * Copies a MySQL or MariaDB database as SQL. Only the tables whose definition or checksum differs from the copy's are
 * made again, and the others' counters are put back. Views, triggers and routines are compared but not copied.
 */
final class MysqlCopier implements Copier
{
    private const MAX_BYTES = 64 << 20;

    private const PROGRAMS = [
        'select table_name, view_definition from information_schema.views where table_schema = database()',
        'select trigger_name, event_object_table, event_manipulation, action_timing, action_statement from information_schema.triggers where trigger_schema = database()',
        'select routine_name, routine_type, routine_definition from information_schema.routines where routine_schema = database()',
    ];

    private ?PDO $own = null;

    public function __construct(private readonly Connection $connection, private readonly Databases $databases) {}

    public function connectionState(): array
    {
        $pdo = $this->connection->getPdo();

        return [Sql::rows($pdo, 'select @@foreign_key_checks, @@unique_checks, @@sql_mode, @@time_zone, @@autocommit, database()'), $pdo->inTransaction()];
    }

    public function values(string $exceptTable): iterable
    {
        foreach (array_diff($this->tableNames(), [$exceptTable]) as $table) {
            foreach ($this->rows('select * from '.Mysql::quote($table)) as $row) {
                foreach ($row as $value) {
                    yield $table => (string) $value;
                }
            }
        }
    }

    public function take(string $name, array $stateBefore): array
    {
        $copy = ['tables' => $this->tables(), 'programs' => $this->programs(), 'collation' => $this->collation(), 'inserts' => []];
        $size = 0;
        foreach ($this->tableNames() as $table) {
            $copy['inserts'][$table] = $this->inserts($table);
            $size += array_sum(array_map(strlen(...), $copy['inserts'][$table]));
            if ($size > self::MAX_BYTES) {
                throw new RuntimeException('the seeded rows are larger than 64 MiB');
            }
        }

        return $copy;
    }

    public function load(array $copy): bool
    {
        try {
            if ($this->programs() !== $copy['programs']) {
                return false;
            }
            if (isset($copy['collation']) && $this->collation() !== $copy['collation']) {
                $this->pdo()->exec('alter database collate '.Mysql::quote($copy['collation']));
            }
            $tables = $this->tables();
            foreach (array_keys($tables + $copy['tables']) as $table) {
                $this->restore("$table", $tables[$table] ?? null, $copy['tables'][$table] ?? null, $copy['inserts'][$table] ?? []);
            }

            return self::sameRows($tables, $copy['tables']) || ($this->tables() === $copy['tables'] && $this->programs() === $copy['programs']);
        } catch (PDOException) {
            return false;
        }
    }

    /**
     * @param  array{sql: string, checksum: string, counter: int}|null  $is
     * @param  array{sql: string, checksum: string, counter: int}|null  $was
     * @param  list<string>  $inserts
     */
    private function restore(string $table, ?array $is, ?array $was, array $inserts): void
    {
        $quoted = Mysql::quote($table);
        $statements = match (true) {
            $is === $was => [],
            $was === null => ["drop table $quoted"],
            $is === null || ! self::sameRows([$is], [$was]) => ["drop table if exists $quoted", $was['sql'], ...$inserts],
            default => [],
        };
        if ($was !== null && $is !== $was && ($statements === [] || $was['counter'] > 1)) {
            $statements[] = "alter table $quoted auto_increment = {$was['counter']}";
        }
        array_map($this->pdo()->exec(...), $statements);
    }

    /**
     * @param  array<array<string, mixed>>  $these
     * @param  array<array<string, mixed>>  $those
     */
    private static function sameRows(array $these, array $those): bool
    {
        $content = static fn (array $table): array => [$table['sql'], $table['checksum']];

        return array_map($content, $these) === array_map($content, $those);
    }

    /** @return array<string, array{sql: string, checksum: string, counter: int}> */
    private function tables(): array
    {
        $names = $this->tableNames();
        $checksums = $names === [] ? [] : $this->rows('checksum table '.implode(', ', array_map(Mysql::quote(...), $names)));
        $definitions = new MysqlDefinitions($this->pdo());
        $tables = [];
        foreach ($names as $at => $name) {
            [$sql, $counter] = $definitions->of(Mysql::quote($name));
            $tables[$name] = ['sql' => $sql, 'checksum' => (string) $checksums[$at][1], 'counter' => $counter];
        }

        return $tables;
    }

    /** The database's own default, which also gives its character set. */
    private function collation(): string
    {
        return (string) $this->rows('select default_collation_name from information_schema.schemata where schema_name = database()')[0][0];
    }

    /** @return list<string> */
    private function tableNames(): array
    {
        $names = array_column($this->rows("show full tables where table_type <> 'VIEW'"), 0);
        sort($names, SORT_STRING);

        return $names;
    }

    /** @return list<string> */
    private function programs(): array
    {
        $rows = array_merge(...array_map($this->rows(...), self::PROGRAMS));
        $programs = array_map(fn (array $row): string => str_replace($this->connection->getDatabaseName(), '', implode("\0", $row)), $rows);
        sort($programs);

        return $programs;
    }

    /** @return list<string> */
    private function inserts(string $table): array
    {
        $quoted = Mysql::quote($table);
        $stored = array_filter($this->rows("show columns from $quoted"), static fn (array $column): bool => ! preg_match('/(VIRTUAL|STORED) GENERATED/', (string) $column[5]));
        $columns = implode(', ', array_map(Mysql::quote(...), array_column($stored, 0)));
        $literal = fn (mixed $value): string => $value === null ? 'null' : $this->pdo()->quote((string) $value);
        $rows = array_map(static fn (array $row): string => '('.implode(',', array_map($literal, $row)).')', $this->rows("select $columns from $quoted"));

        return array_map(static fn (array $chunk): string => "insert into $quoted ($columns) values ".implode(',', $chunk), array_chunk($rows, 200));
    }

    /** @return list<list<mixed>> */
    private function rows(string $select): array
    {
        return Sql::rows($this->pdo(), $select);
    }

    /** A session of its own, so that the test's keeps its settings. */
    private function pdo(): PDO
    {
        if ($this->own === null) {
            $this->own = $this->databases->server($this->connection->getConfig())->connect($this->connection->getDatabaseName());
            $this->own->setAttribute(PDO::ATTR_EMULATE_PREPARES, true);
            $this->own->setAttribute(PDO::ATTR_ORACLE_NULLS, PDO::NULL_NATURAL);
            $this->own->exec("set foreign_key_checks = 0, sql_mode = 'NO_AUTO_VALUE_ON_ZERO', time_zone = '+00:00'");
        }

        return $this->own;
    }
}
