<?php

declare(strict_types=1);

namespace Probe\Worker\Tables;

use Illuminate\Database\Connection;
use PDO;
use Probe\Worker\Laravel\Sql;
use Probe\Worker\Prepared\Database\MysqlDefinitions;
use Probe\Worker\Servers\Mysql;

/** Reads the schema and rows of a MySQL or MariaDB database. */
final class MysqlSchema
{
    private const TRIGGERS = "select event_object_table, concat_ws(' ', action_timing, event_manipulation, sql_mode, action_statement) from information_schema.triggers"
        .' where trigger_schema = database() order by event_object_table, action_timing, event_manipulation, action_order';

    private const FOREIGN_KEYS = 'select table_name, referenced_table_name, referenced_column_name from information_schema.key_column_usage'
        .' where table_schema = database() and referenced_table_name is not null';

    private const ROUTINES = 'select routine_type, routine_name from information_schema.routines where routine_schema = database() order by 1, 2';

    /** Null if the database has a kind of table that this cannot follow, such as a sequence. */
    public static function read(Connection $connection): ?Schema
    {
        [$pdo, $schema] = [$connection->getPdo(), new Schema];
        // Each slot's database has another name.
        $show = static fn (string $what, int $column): string => str_replace($connection->getDatabaseName(), '', (string) Sql::query($pdo, "show create $what")->fetchColumn($column));
        $definitions = new MysqlDefinitions($pdo);
        foreach (Sql::rows($pdo, 'show full tables') as [$name, $type]) {
            $quoted = Mysql::quote($name);
            if ($type === 'VIEW') {
                $schema->addView($name, $show("view $quoted", 1));

                continue;
            }
            $definition = $definitions->of($quoted);
            if ($type !== 'BASE TABLE' || str_contains($definition[0], 'ENGINE=MRG_')) {
                return null;
            }
            $schema->add($name, $definition);
            $schema->addRows($name, Sql::query($pdo, "select * from $quoted", PDO::FETCH_NUM));
        }
        foreach (Sql::rows($pdo, self::TRIGGERS) as [$table, $sql]) {
            $schema->addTrigger($table, $sql);
        }
        foreach (Sql::rows($pdo, self::FOREIGN_KEYS) as [$child, $parent, $column]) {
            $schema->addForeignKey($child, $parent, $column);
        }
        foreach (Sql::rows($pdo, self::ROUTINES) as [$type, $name]) {
            $schema->addRoutine($show("$type ".Mysql::quote($name), 2));
        }

        return $schema;
    }
}
