<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use PDO;
use PDOException;
use Probe\Worker\Laravel\Sql;
use Probe\Worker\Record\Calls;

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

        return Sql::query($admin, 'select 1 from pg_database where datname = '.$admin->quote($name))->fetch() !== false;
    }

    public function create(string $name, Owner $owner, ?string $template = null): void
    {
        $admin = $this->admin();
        if ($template !== null) {
            self::evict($admin, $template);
        }
        $how = $template === null ? 'encoding '.$admin->quote($this->config['charset'] ?? 'utf8') : 'template '.self::quote($template);
        $admin->exec('create database '.self::quote($name)." $how");
        $admin->exec('comment on database '.self::quote($name).' is '.$admin->quote($owner->note()));
    }

    public function copyTo(string $name, Owner $owner): void
    {
        try {
            // Not admin(): a session in the configured database would keep other slots from copying it.
            $admin = $this->connect('postgres');
            $admin->exec('create database '.self::quote($name).' template '.self::quote($this->configured));
            $admin->exec('comment on database '.self::quote($name).' is '.$admin->quote($owner->note()));
        } catch (PDOException) {
            // Only its owner may use a database as a template, and only while nobody is connected to it.
            $this->create($name, $owner);
            $this->restoreDump($name);
        }
    }

    /**
     * Gives a session with a copy what `alter database … set` has set for the original, which neither a template nor a dump passes on.
     * Only a superuser could set all of those for the copy itself. What the app has set as it connected comes first.
     */
    public function passOnSettings(PDO $session): void
    {
        Sql::query($session, "select set_config(key, value, false) from (
            select distinct on (1) split_part(setting, '=', 1) as key, substr(setting, strpos(setting, '=') + 1) as value
            from pg_db_role_setting join pg_database d on d.oid = setdatabase, unnest(setconfig) setting
            where datname = {$session->quote($this->configured)} and setrole in (0, (select oid from pg_roles where rolname = session_user))
            order by 1, setrole desc
        ) original where lower(key) not in (select lower(name) from pg_settings where source in ('session', 'client') or context <> 'user')");
    }

    public function drop(string $name): void
    {
        self::evict($admin = $this->admin(), $name);
        $admin->exec('drop database if exists '.self::quote($name));
    }

    public function made(): array
    {
        $notes = Sql::query($this->admin(), "select datname, shobj_description(oid, 'pg_database') from pg_database where pg_has_role(datdba, 'usage')");

        return array_filter(array_map(Owner::read(...), $notes->fetchAll(PDO::FETCH_KEY_PAIR)));
    }

    private function restoreDump(string $name): void
    {
        $settings = ['PGHOST' => 'host', 'PGPORT' => 'port', 'PGUSER' => 'username', 'PGPASSWORD' => 'password', 'PGSSLMODE' => 'sslmode'];
        $variables = array_filter(array_map(fn (string $key): string => (string) current((array) ($this->config[$key] ?? '')), $settings));
        $script = 'exec 2>&1; pg_dump --format=custom --dbname="$1" | pg_restore --no-owner --no-privileges --no-comments --exit-on-error --dbname="$2"';
        $restore = function () use ($script, $name, $variables): void {
            $process = proc_open(['/bin/sh', '-c', $script, 'sh', $this->configured, $name], [1 => ['pipe', 'w']], $pipes, null, $variables + ['PATH' => (string) getenv('PATH')])
                ?: throw new PDOException('It could not serve as a template, and no shell could be started for pg_dump.');
            $output = trim((string) stream_get_contents($pipes[1]));
            if (proc_close($process) !== 0) {
                throw new PDOException("It could not serve as a template, and pg_dump or pg_restore failed: $output");
            }
        };
        // These programs read nothing of the project, so they must not widen what the test depends on.
        if (Calls::$recorder === null) {
            $restore();
        } else {
            Calls::$recorder->processes->ignore($restore);
        }
    }

    private static function evict(PDO $admin, string $name): void
    {
        Sql::query($admin, 'select pg_terminate_backend(pid) from pg_stat_activity where usename = session_user and datname = '.$admin->quote($name));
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
