<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use PDO;
use PDOException;

/** PostgreSQL. A database's owner is in its comment. */
final class Postgres extends Server
{
    public static function quote(string $name): string
    {
        return '"'.str_replace('"', '""', $name).'"';
    }

    public function exists(string $name): bool
    {
        $admin = $this->admin();

        return $admin->query('select 1 from pg_database where datname = '.$admin->quote($name))->fetch() !== false;
    }

    public function create(string $name, Owner $owner, ?string $template = null): void
    {
        $admin = $this->admin();
        $template === null || self::evict($admin, $template);
        $how = $template === null ? 'encoding '.$admin->quote($this->config['charset'] ?? 'utf8') : 'template '.self::quote($template);
        $admin->exec('create database '.self::quote($name)." $how");
        $admin->exec('comment on database '.self::quote($name).' is '.$admin->quote($owner->note()));
    }

    public function drop(string $name): void
    {
        self::evict($admin = $this->admin(), $name);
        $admin->exec('drop database if exists '.self::quote($name));
    }

    public function made(): array
    {
        $notes = $this->admin()->query("select datname, shobj_description(oid, 'pg_database') from pg_database where pg_has_role(datdba, 'usage')");

        return array_filter(array_map(Owner::read(...), $notes->fetchAll(PDO::FETCH_KEY_PAIR)));
    }

    private static function evict(PDO $admin, string $name): void
    {
        $admin->query('select pg_terminate_backend(pid) from pg_stat_activity where usename = session_user and datname = '.$admin->quote($name));
    }

    /** Every session needs a database. This one writes nothing in it. */
    private function admin(): PDO
    {
        try {
            return $this->connect($this->configured);
        } catch (PDOException) {
            return $this->connect('postgres');
        }
    }
}
