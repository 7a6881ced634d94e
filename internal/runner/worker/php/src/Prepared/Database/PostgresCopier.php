<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Illuminate\Database\Connection;
use LogicException;
use PDO;
use PDOException;
use Probe\Worker\Laravel\Sql;
use Probe\Worker\Servers\Databases;
use Probe\Worker\Servers\Names;
use Probe\Worker\Servers\Postgres;

/**
 * Copies a PostgreSQL database as a template. A database that still holds what was copied is used as it is,
 * with its sequences put back. Each row carries the id of the transaction that wrote it, also in a clone
 * and in the catalogs, so their count and sum show any commit since, whoever made it.
 */
final class PostgresCopier implements Copier
{
    /** The catalogs, each with the column that tells the database's own objects from the built-in ones. */
    private const CATALOGS = [
        'class' => 'oid', 'attribute' => 'attrelid', 'attrdef' => 'oid', 'constraint' => 'oid', 'index' => 'indexrelid', 'sequence' => 'seqrelid',
        'trigger' => 'oid', 'rewrite' => 'oid', 'proc' => 'oid', 'type' => 'oid', 'enum' => 'oid', 'policy' => 'oid', 'inherits' => 'inhrelid',
        'namespace' => 'oid', 'extension' => 'oid', 'collation' => 'oid', 'description' => 'objoid', 'largeobject_metadata' => 'oid',
        'default_acl' => 'oid', 'statistic_ext' => 'oid', 'event_trigger' => 'oid',
    ];

    /** What belongs to the database, and is in none of those. A clone has the template's schemas, but not its settings or grants. */
    private const SETTINGS = [
        "select 'settings', string_agg(setrole || ' ' || setconfig::text, ' ' order by setrole) from pg_db_role_setting join pg_database d on d.oid = setdatabase where datname = current_database()",
        "select 'grants', datacl::text from pg_database where datname = current_database()",
        "select 'public', nspowner || ' ' || coalesce(nspacl::text, '') from pg_namespace where nspname = 'public'",
    ];

    private const FIRST_OWN_ID = 16384;

    private const SUM = "count(*) || ' ' || sum(xmin::text::bigint)";

    private readonly Postgres $server;

    private readonly string $database;

    /** @param string $scratch where this fork's own images are until it ends */
    public function __construct(private readonly Connection $connection, private readonly Databases $databases, private readonly string $scratch)
    {
        $server = $databases->server($connection->getConfig());
        $this->server = $server instanceof Postgres ? $server : throw new LogicException('the connection is not to PostgreSQL');
        $this->database = $connection->getDatabaseName();
    }

    public function connectionState(): array
    {
        return [
            $this->pairs("select name, setting from pg_settings where source in ('session', 'database', 'database user')"),
            $this->pairs('select relname, relkind from pg_class where relnamespace = pg_my_temp_schema()'),
            $this->connection->getPdo()->inTransaction(),
        ];
    }

    public function values(string $exceptTable): iterable
    {
        foreach ($this->relations("'r', 'm'", 'pg_relation_size(c.oid) > 0 and relname <> '.$this->connection->getPdo()->quote($exceptTable)) as $table) {
            foreach (Sql::query($this->connection->getPdo(), "select * from only $table", PDO::FETCH_NUM) as $row) {
                foreach ($row as $value) {
                    yield $table => (string) $value;
                }
            }
        }
    }

    public function take(string $name, array $stateBefore): array
    {
        $copy = ['state' => $this->state(), 'sequences' => $this->sequences(), 'template' => Names::template($this->server->configured, $this->databases->token, $name)];
        foreach ($this->server->made() as $template => $owner) {
            if ($owner->slot === $this->databases->owner->slot && $owner->machine === $this->databases->owner->machine && $owner->image !== ''
                && ! is_file("{$this->databases->prepared}/$owner->image") && ! is_file("$this->scratch/$owner->image")) {
                $this->server->drop($template);
            }
        }
        $this->replace($copy['template'], $this->database, $name);

        return $copy;
    }

    public function load(array $copy): bool
    {
        try {
            if ($this->hidesRows() || $this->state() !== $copy['state']) {
                if (! $this->server->exists($copy['template'])) {
                    return false;
                }
                $this->replace($this->database, $copy['template'], '');
                // A slot may have made the template anew since.
                if ($this->state() !== $copy['state']) {
                    return false;
                }
            }
            $this->rewind($copy['sequences']);
        } catch (PDOException) {
            return false;
        }

        return true;
    }

    /** Neither database may have a session meanwhile. */
    private function replace(string $name, string $template, string $image): void
    {
        $connections = array_filter((array) app('db')->getConnections(), fn (Connection $other): bool => $other->getDatabaseName() === $this->database);
        foreach ($connections as $other) {
            $other->disconnect();
        }
        try {
            $this->server->drop($name);
            $this->server->create($name, $this->databases->owner->forImage($image), $template);
        } finally {
            foreach ($connections as $other) {
                $other->reconnect();
            }
        }
    }

    /** Row-level security can keep a committed row out of the state. */
    private function hidesRows(): bool
    {
        return $this->relations("'r'", 'relrowsecurity and row_security_active(c.oid) and pg_relation_size(c.oid) > 0') !== [];
    }

    private function state(): string
    {
        $sums = ["select 'server', system_identifier::text from pg_control_system()", ...self::SETTINGS];
        foreach (self::CATALOGS as $catalog => $id) {
            $sums[] = "select '$catalog', ".self::SUM." from pg_catalog.pg_$catalog where $id >= ".self::FIRST_OWN_ID;
        }
        foreach ($this->relations("'r', 'm'", 'pg_relation_size(c.oid) > 0') as $id => $table) {
            $sums[] = "select '$id', ".self::SUM." from only $table";
        }

        return hash('xxh128', serialize(array_filter($this->union($sums))));
    }

    /** @return array<int, string> for each sequence, the arguments of setval() */
    private function sequences(): array
    {
        $sequences = $this->relations("'S'", 'true');

        return $this->union(array_map(static fn (int $id, string $name): string => "select $id, last_value || ', ' || is_called from $name", array_keys($sequences), $sequences));
    }

    /** @param array<int, string> $sequences */
    private function rewind(array $sequences): void
    {
        $rows = implode(', ', array_map(static fn (int $id, string $position): string => "($id, $position)", array_keys($sequences), $sequences));
        if ($rows !== '') {
            $this->connection->getPdo()->exec("select setval(id::oid::regclass, at, called) from (values $rows) wanted (id, at, called)");
        }
    }

    /** @return array<int, string> the quoted names, by id */
    private function relations(string $kinds, string $condition): array
    {
        return $this->pairs("select c.oid, format('%I.%I', nspname, relname) from pg_class c join pg_namespace n on n.oid = relnamespace"
            ." where case when relkind in ($kinds) and relpersistence <> 't' and c.oid >= ".self::FIRST_OWN_ID." then $condition end");
    }

    /**
     * @param  list<string>  $selects
     * @return array<mixed>
     */
    private function union(array $selects): array
    {
        $pairs = [];
        // The time to plan a union grows with the square of its length.
        foreach (array_chunk($selects, 40) as $chunk) {
            $pairs += $this->pairs(implode(' union all ', $chunk));
        }
        ksort($pairs, SORT_STRING);

        return $pairs;
    }

    /** @return array<mixed> */
    private function pairs(string $select): array
    {
        return Sql::query($this->connection->getPdo(), $select)->fetchAll(PDO::FETCH_KEY_PAIR);
    }
}
