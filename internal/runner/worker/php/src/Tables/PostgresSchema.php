<?php

declare(strict_types=1);

namespace Probe\Worker\Tables;

use Illuminate\Database\Connection;
use PDO;
use Probe\Worker\Laravel\Sql;

/** Reads the schema and rows of a PostgreSQL database. Tables of one name in several schemas count as one. */
final class PostgresSchema
{
    /** Objects from this id on are the database's own. */
    private const OWN = '>= 16384';

    /** Objects through which a statement reaches other tables, or changes its meaning, in ways that are not followed here. */
    private const UNFOLLOWED = [
        'pg_policy', 'pg_inherits', 'pg_foreign_table', 'pg_event_trigger', 'pg_largeobject_metadata', "pg_rewrite where rulename <> '_RETURN' and oid ".self::OWN,
        'pg_operator o where '.self::UNPACKAGED, 'pg_cast o where '.self::UNPACKAGED, 'pg_ts_config o where '.self::UNPACKAGED, 'pg_ts_dict o where '.self::UNPACKAGED,
        "pg_proc o where prokind not in ('f', 'p') and ".self::UNPACKAGED,
    ];

    /** Holds for an object `o` that a migration made itself, and not through an extension or along with another. */
    private const UNPACKAGED = 'o.oid '.self::OWN." and not exists (select from pg_depend where objid = o.oid and deptype in ('e', 'i'))";

    /** Each gives a table's name, and a part of its definition. */
    private const PARTS = [
        'select relname, row(relnamespace::regnamespace, relkind, relpersistence, reloptions, relrowsecurity, relforcerowsecurity, relacl, relowner::regrole)::text from pg_class'
            ." where relkind in ('r', 'v', 'm') and oid ".self::OWN.' order by 1, 2',
        'select relname, row(attname, format_type(atttypid, atttypmod), attnotnull, attidentity, attgenerated, attcollation::regcollation, pg_get_expr(adbin, adrelid), col_description(c.oid, attnum))::text'
            .' from pg_class c join pg_attribute on attrelid = c.oid left join pg_attrdef on adrelid = c.oid and adnum = attnum'
            ." where relkind in ('r', 'v', 'm') and attnum > 0 and not attisdropped and c.oid ".self::OWN.' order by 1, relnamespace::regnamespace::text, attnum',
        "select relname, conname || ' ' || pg_get_constraintdef(k.oid) from pg_constraint k join pg_class c on c.oid = conrelid where c.oid ".self::OWN.' order by 1, 2',
        'select relname, pg_get_indexdef(indexrelid) from pg_index join pg_class c on c.oid = indrelid'." where relkind <> 't' and c.oid ".self::OWN.' order by 1, 2',
        // The triggers of a foreign key can be switched off too.
        "select distinct relname, 'disabled ' || tgfoid::regproc from pg_trigger join pg_class c on c.oid = tgrelid where tgenabled <> 'O' order by 1, 2",
    ];

    private const REST = [
        'select extname, extversion from pg_extension order by 1',
        'select nspname from pg_namespace where oid '.self::OWN." and nspname !~ '^pg_' order by 1",
        'select collname, row(collprovider, collisdeterministic, collcollate, to_jsonb(o) - array[\'oid\', \'collnamespace\', \'collowner\'])::text from pg_collation o where '.self::UNPACKAGED.' order by 1, 2',
        'select typname, typtype, format_type(typbasetype, typtypmod), typnotnull, typdefault,'
            .' array(select enumlabel from pg_enum where enumtypid = o.oid order by enumsortorder)::text,'
            .' array(select pg_get_constraintdef(oid) from pg_constraint where contypid = o.oid order by 1)::text,'
            ." array(select attname || ' ' || format_type(atttypid, atttypmod) from pg_attribute where attrelid = typrelid order by attnum)::text,"
            .' (select format_type(rngsubtype, null) from pg_range where rngtypid = o.oid)'
            .' from pg_type o where '.self::UNPACKAGED.' order by 1, 2',
    ];

    private const TRIGGERS = 'select relname, pg_get_triggerdef(t.oid) || tgenabled::text from pg_trigger t join pg_class c on c.oid = tgrelid where not tgisinternal order by 1, 2';

    private const FOREIGN_KEYS = 'select c.relname, p.relname, attname from pg_constraint join pg_class c on c.oid = conrelid join pg_class p on p.oid = confrelid'
        ." join pg_attribute on attrelid = confrelid and attnum = any (confkey) where contype = 'f'";

    /** Each sequence with its settings, and the one table that draws from it, if only one does. */
    private const SEQUENCES = "select seqrelid::regclass::text, (to_jsonb(s) - 'seqrelid')::text, (select min(relname::text) from pg_class where oid in ("
        ."select refobjid from pg_depend where classid = 'pg_class'::regclass and objid = seqrelid and deptype in ('a', 'i')"
        ." union select adrelid from pg_depend join pg_attrdef a on a.oid = objid where classid = 'pg_attrdef'::regclass and refobjid = seqrelid"
        .') having count(*) = 1) from pg_sequence s order by 1';

    /** Null if the database has something that is not followed. */
    public static function read(Connection $connection): ?Schema
    {
        [$pdo, $schema] = [$connection->getPdo(), new Schema];
        if (Sql::rows($pdo, implode(' union all ', array_map(static fn (string $objects): string => "select 1 from $objects", self::UNFOLLOWED))) !== []) {
            return null;
        }
        foreach (self::PARTS as $select) {
            foreach (Sql::rows($pdo, $select) as [$table, $part]) {
                $schema->add($table, $part);
            }
        }
        self::addContents($schema, $pdo);
        foreach (Sql::rows($pdo, self::TRIGGERS) as [$table, $sql]) {
            $schema->addTrigger($table, $sql);
        }
        foreach (Sql::rows($pdo, self::FOREIGN_KEYS) as [$child, $parent, $column]) {
            $schema->addForeignKey($child, $parent, $column);
        }
        foreach (Sql::rows($pdo, 'select pg_get_functiondef(o.oid) from pg_proc o where '.self::UNPACKAGED.' order by 1') as [$sql]) {
            $schema->addRoutine($sql);
        }
        foreach (self::REST as $select) {
            $schema->addRest(Sql::rows($pdo, $select));
        }

        return $schema;
    }

    private static function addContents(Schema $schema, PDO $pdo): void
    {
        $relations = 'from pg_class where oid '.self::OWN;
        foreach (Sql::rows($pdo, "select relname, pg_get_viewdef(oid) $relations and relkind in ('v', 'm') order by 1, 2") as [$name, $sql]) {
            $schema->addView($name, $sql);
        }
        $filled = "select relname, oid::regclass::text $relations and case when relkind in ('r', 'm') and relispopulated then pg_relation_size(oid) > 0 end order by 1, 2";
        foreach (Sql::rows($pdo, $filled) as [$name, $quoted]) {
            // A table whose rows were all rolled back still takes up space.
            $rows = Sql::rows($pdo, "select row(t.*)::text from only $quoted t");
            if ($rows !== []) {
                $schema->addRows($name, $rows);
            }
        }
        foreach (Sql::rows($pdo, self::SEQUENCES) as [$quoted, $settings, $table]) {
            $counter = [$quoted, $settings, Sql::rows($pdo, "select last_value, is_called from $quoted")];
            if ($table === null) {
                $schema->addRest($counter);
            } else {
                $schema->add($table, $counter);
            }
        }
    }
}
