<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use Closure;
use PDO;
use PDOException;
use Probe\Worker\Laravel\Sql;

/** MySQL and MariaDB. MySQL has no comment on a database, so the owners are in a database of their own while there are any. */
final class Mysql extends Server
{
    public static function quote(string $name): string
    {
        return '`'.str_replace('`', '``', $name).'`';
    }

    public function exists(string $name): bool
    {
        return in_array($name, self::databases($this->connect('')), true);
    }

    public function create(string $name, Owner $owner): void
    {
        $admin = $this->connect('');
        $charset = isset($this->config['charset']) ? ' character set '.self::quote($this->config['charset']) : '';
        $collation = isset($this->config['collation']) ? ' collate '.self::quote($this->config['collation']) : '';
        $admin->exec('create database '.self::quote($name).$charset.$collation);
        $this->inRegistry($admin, static function (string $registry) use ($admin, $name, $owner): void {
            $admin->exec("create database if not exists $registry");
            $admin->exec("create table if not exists $registry.made (name varbinary(255) primary key, owner text not null)");
            $admin->prepare("replace into $registry.made values (?, ?)")->execute([$name, $owner->note()]);
        });
    }

    public function copyTo(string $name, Owner $owner): void
    {
        $this->create($name, $owner);
        // To connect by its name would have the slot create it again.
        $target = $this->connect('');
        $target->exec('use '.self::quote($name));
        (new MysqlClone($this->connect($this->configured), $target, $this->configured))->run();
    }

    public function drop(string $name): void
    {
        $admin = $this->connect('');
        foreach (Sql::query($admin, 'select id from information_schema.processlist where db = '.$admin->quote($name))->fetchAll(PDO::FETCH_COLUMN) as $session) {
            try {
                $admin->exec('kill '.(int) $session);
            } catch (PDOException) {
                // It has just ended by itself.
            }
        }
        $admin->exec('drop database if exists '.self::quote($name));
        $this->inRegistry($admin, function (string $registry) use ($admin, $name): void {
            $notes = $this->notes($admin);
            if (! isset($notes[$name])) {
                return;
            }
            if (count($notes) === 1) {
                $admin->exec("drop database $registry");
            } else {
                $admin->prepare("delete from $registry.made where name = ?")->execute([$name]);
            }
        });
    }

    public function made(): array
    {
        return array_filter(array_map(Owner::read(...), $this->notes($this->connect(''))));
    }

    /** @return array<string> */
    private static function databases(PDO $admin): array
    {
        return Sql::query($admin, 'show databases')->fetchAll(PDO::FETCH_COLUMN);
    }

    /** @return array<string, string> */
    private function notes(PDO $admin): array
    {
        $registry = Names::registry($this->configured);
        $exists = Sql::query($admin, "select 1 from information_schema.tables where table_name = 'made' and table_schema = ".$admin->quote($registry))->fetchAll() !== [];

        return $exists ? Sql::query($admin, 'select name, owner from '.self::quote($registry).'.made')->fetchAll(PDO::FETCH_KEY_PAIR) : [];
    }

    /** The lock ends with the session. */
    private function inRegistry(PDO $admin, Closure $work): void
    {
        $registry = Names::registry($this->configured);
        Sql::query($admin, 'select get_lock('.$admin->quote($registry).', 60)')->fetchAll();
        $work(self::quote($registry));
    }
}
