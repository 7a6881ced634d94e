<?php

declare(strict_types=1);

namespace Probe\Worker\Tables;

use Illuminate\Database\Connection;
use PDO;
use Probe\Worker\Laravel\Sql;
use Probe\Worker\Prepared\Database\SqliteCopier;

/** Reads the schema and rows of a SQLite database. */
final class SqliteSchema
{
    private const FOREIGN_KEYS = 'select m.name, f."table", coalesce(f."to", (select name from pragma_table_info(f."table") where pk = f.seq + 1), \'\')'
        ." from sqlite_master m, pragma_foreign_key_list(m.name) f where m.type = 'table'";

    public static function read(Connection $connection): Schema
    {
        [$pdo, $schema] = [$connection->getPdo(), new Schema];
        $objects = Sql::rows($pdo, 'select type, name, tbl_name, sql from sqlite_master order by rowid');
        $names = array_column($objects, 1);
        // An image makes the triggers after all else.
        foreach ($objects as [$type, $name, $table, $sql]) {
            match (true) {
                $type === 'view' => $schema->addView($name, $sql),
                $type === 'index' => $schema->add($table, $sql),
                $type === 'table' && ! str_starts_with($name, 'sqlite_') => self::addTable($schema, $pdo, $name, $sql, $names),
                str_starts_with($name, 'sqlite_stat') => $schema->addRest(Sql::rows($pdo, "select * from $name")),
                default => null,
            };
        }
        foreach (Sql::rows($pdo, "select tbl_name, sql from sqlite_master where type = 'trigger' order by rowid") as [$table, $sql]) {
            $schema->addTrigger($table, $sql);
        }
        foreach (in_array('sqlite_sequence', $names, true) ? Sql::rows($pdo, 'select name, seq from sqlite_sequence where seq > 0') : [] as [$table, $counter]) {
            $schema->add($table, $counter);
        }
        foreach (Sql::rows($pdo, self::FOREIGN_KEYS) as [$child, $parent, $column]) {
            $schema->addForeignKey($child, $parent, $column);
        }
        $schema->addRest((new SqliteCopier($connection))->connectionState());

        return $schema;
    }

    /** @param list<string> $names those of all the database's objects */
    private static function addTable(Schema $schema, PDO $pdo, string $name, string $sql, array $names): void
    {
        // A virtual table, such as a full-text index, keeps its data in tables that are named after it.
        if (stripos($sql, 'create virtual') === 0) {
            $schema->addView($name, "$sql ".implode(' ', preg_grep('/^'.preg_quote($name, '/').'_/', $names) ?: []));

            return;
        }
        // With this clause, an insert can delete a row.
        if (preg_match('/\bon\s+conflict\s+replace\b/i', $sql)) {
            $schema->addTrigger($name, $name);
        }
        $schema->add($name, $sql);
        $schema->addRows($name, Sql::query($pdo, 'select * from "'.str_replace('"', '""', $name).'"', PDO::FETCH_NUM));
    }
}
