<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use PDO;
use Probe\Worker\Laravel\Sql;
use RuntimeException;

/** A SQLite database as the SQL that makes it again. It is loaded through the test's own connection, which keeps that connection's pragmas. */
final class SqliteImage
{
    private const MAX_BYTES = 64 << 20;

    /** @return list<array{string, string, string|null}> each object's type, name and SQL, in the order of their making */
    public static function objects(PDO $pdo): array
    {
        return Sql::rows($pdo, 'select type, name, sql from sqlite_master order by rowid');
    }

    /** @throws RuntimeException if loading the image would not give the same database */
    public static function take(PDO $pdo): string
    {
        $schema = $rows = $triggers = '';
        $shadows = self::shadows($objects = self::objects($pdo));
        foreach ($objects as [$type, $name, $sql]) {
            if ($type === 'trigger') {
                $triggers .= "$sql;";
            } elseif (str_starts_with($name, 'sqlite_stat')) {
                // Only this makes the planner's tables, and has it read them.
                $schema .= 'analyze sqlite_master;';
                $triggers .= 'analyze sqlite_master;';
            } elseif (isset($shadows[$name])) {
                $rows .= 'delete from '.self::quote($name).';';
            } elseif ($sql !== null && $name !== 'sqlite_sequence') {
                $schema .= "$sql;";
            }
            if ($type === 'table' && $name !== 'sqlite_sequence' && ! self::isVirtual($sql)) {
                $rows .= self::inserts($pdo, $name, (string) $sql);
            }
            if (strlen($rows) > self::MAX_BYTES) {
                throw new RuntimeException('the seeded rows are larger than 64 MiB');
            }
        }
        if (stripos($schema, 'autoincrement') !== false) {
            $rows .= 'delete from sqlite_sequence;'.self::inserts($pdo, 'sqlite_sequence', '');
        }

        $copy = new PDO('sqlite::memory:');
        self::load($copy, $image = $schema.$rows.$triggers);
        if (self::content($copy) !== self::content($pdo)) {
            throw new RuntimeException('a copy of the database differs from it');
        }

        return $image;
    }

    /** Replaces all that the database holds. */
    public static function load(PDO $pdo, string $image): void
    {
        $drops = '';
        foreach (self::objects($pdo) as [$type, $name]) {
            if (($type === 'table' || $type === 'view') && ! str_starts_with($name, 'sqlite_')) {
                $drops .= "drop $type if exists ".self::quote($name).';';
            }
        }
        $enforced = (int) Sql::query($pdo, 'pragma foreign_keys')->fetchColumn();
        $pdo->exec("pragma foreign_keys = 0; begin; $drops $image commit; pragma foreign_keys = $enforced;");
    }

    /** @return iterable<string, string> every value of every row, as text, with its table as the key */
    public static function values(PDO $pdo, string $exceptTable): iterable
    {
        $shadows = self::shadows($objects = self::objects($pdo));
        foreach ($objects as [$type, $name]) {
            if ($type === 'table' && $name !== $exceptTable && ! str_starts_with($name, 'sqlite_') && ! isset($shadows[$name])) {
                foreach (Sql::query($pdo, 'select * from '.self::quote($name), PDO::FETCH_NUM) as $row) {
                    foreach ($row as $value) {
                        yield $name => (string) $value;
                    }
                }
            }
        }
    }

    /**
     * @param  list<array{string, string, string|null}>  $objects
     * @return array<string, int> the tables that a virtual table, such as a full-text index, makes to hold its data
     */
    private static function shadows(array $objects): array
    {
        $shadows = [];
        foreach ($objects as [, $name, $sql]) {
            if (self::isVirtual($sql)) {
                $pattern = '/^'.preg_quote($name, '/').'_(data|idx|content|docsize|config|segments|segdir|stat|node|parent|rowid)$/';
                $shadows += array_flip(preg_grep($pattern, array_column($objects, 1)) ?: []);
            }
        }

        return $shadows;
    }

    private static function isVirtual(?string $sql): bool
    {
        return stripos((string) $sql, 'create virtual') === 0;
    }

    private static function inserts(PDO $pdo, string $table, string $sql): string
    {
        $columns = Sql::query($pdo, 'select name from pragma_table_xinfo('.$pdo->quote($table).') where hidden = 0')->fetchAll(PDO::FETCH_COLUMN);
        $columns = [...(preg_match('/without\s+rowid/i', $sql) ? [] : ['_rowid_']), ...array_map(self::quote(...), $columns)];
        $values = implode(" || ',' || ", array_map(static fn (string $column): string => "quote($column)", $columns));
        $inserts = '';
        foreach (array_chunk(Sql::query($pdo, "select $values from ".self::quote($table))->fetchAll(PDO::FETCH_COLUMN), 200) as $chunk) {
            $inserts .= 'insert into '.self::quote($table).' ('.implode(',', $columns).') values ('.implode('),(', $chunk).');';
        }

        return $inserts;
    }

    /** @return array<string, string> */
    private static function content(PDO $pdo): array
    {
        $content = [];
        foreach (self::objects($pdo) as [$type, $name, $sql]) {
            $rows = $type === 'table' ? Sql::rows($pdo, 'select * from '.self::quote($name)) : [];
            // SQLite keeps its own table of sequences even when no table needs it any more.
            if ($name !== 'sqlite_sequence' || $rows !== []) {
                $content[$name] = hash('xxh128', serialize([$sql, $rows]));
            }
        }
        ksort($content);

        return $content;
    }

    private static function quote(string $name): string
    {
        return '"'.str_replace('"', '""', $name).'"';
    }
}
