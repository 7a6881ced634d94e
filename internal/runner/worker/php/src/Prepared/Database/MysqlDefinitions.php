<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use PDO;
use Probe\Worker\Laravel\Sql;

/**
 * Reads tables' definitions in a form that stays the same when a table is made again from it. `show create table` alone
 * does not: MySQL remembers which clauses a statement spelled out, and prints more for those. So what a column or table
 * has by default is left out.
 */
final class MysqlDefinitions
{
    private const COUNTER = '/^(\) [^\n]*?ENGINE=\w+) AUTO_INCREMENT=(\d+)/m';

    private const TABLE_COLLATION = '/^\) [^\n]*? DEFAULT CHARSET=\w+ COLLATE=(\w+)/m';

    /** Without innodb_file_per_table, a table shows this once it has been altered. */
    private const SYSTEM_TABLESPACE = "\n) /*!50100 TABLESPACE `innodb_system` */ ";

    /** A column's name and type, its character set if it shows one, and its collation. The type may list quoted values. */
    private const COLUMN_COLLATION = '/^(  `(?:[^`]|``)++` \w+(?:\((?:[^\')]|\'[^\']*+\')*+\))?(?: CHARACTER SET (\w+))?) COLLATE (\w+)/m';

    /** @var array<string, string>|null the default collation of each character set */
    private ?array $defaultCollations = null;

    public function __construct(private readonly PDO $pdo) {}

    /** @return array{string, int} the statement that creates the table, and its auto-increment counter */
    public function of(string $quotedTable): array
    {
        $sql = (string) Sql::query($this->pdo, "show create table $quotedTable")->fetchColumn(1);
        $counter = preg_match(self::COUNTER, $sql, $found) ? (int) $found[2] : 1;
        $sql = str_replace(self::SYSTEM_TABLESPACE, "\n) ", (string) preg_replace(self::COUNTER, '$1', $sql));

        return [$this->withoutDefaultCollations($sql), $counter];
    }

    private function withoutDefaultCollations(string $sql): string
    {
        $ofTable = preg_match(self::TABLE_COLLATION, $sql, $found) ? $found[1] : null;

        return preg_replace_callback(self::COLUMN_COLLATION, function (array $match) use ($ofTable): string {
            [$whole, $column, $characterSet, $collation] = $match;
            $default = $characterSet === '' ? $ofTable : $this->defaultCollation($characterSet);

            return $collation === $default ? $column : $whole;
        }, $sql) ?? $sql;
    }

    private function defaultCollation(string $characterSet): ?string
    {
        $this->defaultCollations ??= Sql::query($this->pdo, 'select character_set_name, default_collate_name from information_schema.character_sets')->fetchAll(PDO::FETCH_KEY_PAIR);

        return $this->defaultCollations[$characterSet] ?? null;
    }
}
