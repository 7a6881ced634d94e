<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use PDO;
use PDOException;
use Probe\Worker\Laravel\Sql;

/** Copies a MySQL or MariaDB database into an empty one on the same server, which has no statement for that. */
final class MysqlClone
{
    public function __construct(private readonly PDO $source, private readonly PDO $target, private readonly string $sourceName) {}

    public function run(): void
    {
        foreach ([$this->source, $this->target] as $session) {
            $session->setAttribute(PDO::ATTR_EMULATE_PREPARES, true);
            $session->exec("set foreign_key_checks = 0, sql_mode = 'NO_AUTO_VALUE_ON_ZERO'");
        }
        foreach ($this->rows("show full tables where table_type <> 'VIEW'") as [$table]) {
            $this->copyTable(Mysql::quote($table));
        }
        foreach ($this->rows('select routine_type, routine_name from information_schema.routines where routine_schema = database()') as [$kind, $name]) {
            $this->createProgram($kind, $name);
        }
        $this->createViews(array_column($this->rows("show full tables where table_type = 'VIEW'"), 0));
        // These come after the rows, which must not fire them.
        foreach ($this->rows('select trigger_name from information_schema.triggers where trigger_schema = database() order by action_order') as [$name]) {
            $this->createProgram('trigger', $name);
        }
    }

    private function copyTable(string $table): void
    {
        $stored = array_filter($this->rows("show columns from $table"), static fn (array $column): bool => ! preg_match('/(VIRTUAL|STORED) GENERATED/', (string) $column[5]));
        $columns = implode(', ', array_map(Mysql::quote(...), array_column($stored, 0)));
        $this->target->exec($this->rows("show create table $table")[0][1]);
        $this->target->exec("insert into $table ($columns) select $columns from ".Mysql::quote($this->sourceName).".$table");
    }

    /** A routine or a trigger keeps the SQL mode under which it was made. */
    private function createProgram(string $kind, string $name): void
    {
        [, $mode, $definition] = $this->rows("show create $kind ".Mysql::quote($name))[0];
        $this->target->exec('set sql_mode = '.$this->target->quote((string) $mode));
        $this->target->exec($this->portable($definition ?? throw new PDOException("The user may not read the definition of $name.")));
    }

    /**
     * A view may rest on another, so those that fail are tried again for as long as any succeeds.
     *
     * @param  list<string>  $views
     */
    private function createViews(array $views): void
    {
        $failed = [];
        foreach ($views as $view) {
            try {
                $this->target->exec($this->portable($this->rows('show create view '.Mysql::quote($view))[0][1]));
            } catch (PDOException $error) {
                $failed[] = $view;
                if ($failed === $views) {
                    throw $error;
                }
            }
        }
        if ($failed !== []) {
            $this->createViews($failed);
        }
    }

    /** Leaves out the definer, whom only an administrator may name, and the source's name, through which the copy would write to it. */
    private function portable(string $definition): string
    {
        $name = preg_quote($this->sourceName, '/');

        return (string) preg_replace(['/ DEFINER=`[^`]*`(@`[^`]*`)?/', "/(`$name`|(?<![\\w`.'\"])$name)\\.(?=[\\w`])/"], '', $definition);
    }

    /** @return list<list<mixed>> */
    private function rows(string $select): array
    {
        return Sql::rows($this->source, $select);
    }
}
