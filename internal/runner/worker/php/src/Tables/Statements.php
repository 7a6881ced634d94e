<?php

declare(strict_types=1);

namespace Probe\Worker\Tables;

/** What a test's SQL may touch. It keeps words and not tables, since the schema is not known before the migration. */
final class Statements
{
    private const ON_ROWS = '/^[\s(]*(select|with|insert|update|delete|replace)\b/i';

    /** Any number of statements that only tune the connection. */
    private const ON_NO_TABLE = '/^(\s*(pragma\s+((defer_)?foreign_keys|busy_timeout|cache_size|mmap_size|temp_store|synchronous|journal_mode|(auto|incremental)_vacuum)'
        .'|set\s+(foreign_key_checks|constraints\s+all))\b[\w\s=-]*(;|$))+\s*$/i';

    /** Two statements in one, or a `select` that makes a table. */
    private const DOES_MORE = '/;\s*\S|^[\s(]*select\b.*\binto\b/is';

    private const CATALOG = '/\b(sqlite_(?!version|compileoption)\w+|pragma_\w+|dbstat|(information|performance)_schema|pg_\w+|\w*reg(class|type|proc)\w*|(next|set|curr)val|\w+_to_xml\w*)\b|\b(mysql|sys)`?\./i';

    private const DELETES = '/\b(delete|merge)\b|\breplace\b(?!\s*\()/i';

    /** @var array<int, array<string, true>> for each of Schema's ways of use */
    public array $words = [Schema::READ => [], Schema::WRITE => [], Schema::DELETE => []];

    /** @var array<string, array{words: array<string, true>, assigned: array<string, true>}> each distinct update, with the words that may be its columns */
    public array $updates = [];

    /** @var list<string> tables that count even if the database lacks them */
    public array $tables = [];

    /** False once a statement may have depended on any part of the schema. */
    public bool $areKnown = true;

    /** @return array<string, true> in lower case */
    public static function words(string $sql): array
    {
        return array_fill_keys(preg_split('/\W+/', strtolower($sql), flags: PREG_SPLIT_NO_EMPTY) ?: [], true);
    }

    public static function readsCatalog(string $sql): bool
    {
        return preg_match(self::CATALOG, $sql) !== 0;
    }

    public function add(string $sql): void
    {
        if (preg_match(self::ON_NO_TABLE, $sql)) {
            return;
        }
        if (! preg_match(self::ON_ROWS, $sql) || preg_match(self::DOES_MORE, $sql) !== 0 || self::readsCatalog($sql)) {
            $this->areKnown = false;

            return;
        }
        $words = self::words($sql);
        if (preg_match(self::DELETES, $sql) !== 0) {
            $this->words[Schema::DELETE] += $words;
        } elseif (isset($words['update'])) {
            $this->updates[hash('xxh128', implode(' ', array_keys($words)).self::assignments($sql))] = ['words' => $words, 'assigned' => self::words(self::assignments($sql))];
        } else {
            $this->words[isset($words['insert']) ? Schema::WRITE : Schema::READ] += $words;
        }
    }

    /** A statement may have failed for want of a table, which a migration can add. */
    public function addFailure(string $sql): void
    {
        preg_match_all('/\b(?:from|join|into|update)\s+(?:\S+?\.)?(?|"([^"]+)"|`([^`]+)`|(\w+))(?!\S*\.)/i', $sql, $found);
        foreach ($found[1] as $table) {
            $this->addTable($table);
        }
    }

    public function addTable(string $name): void
    {
        $this->tables = array_values(array_unique([...$this->tables, strtolower($name)]));
    }

    /** An update's text without its condition, where that is easy to tell. The condition most often has the table's key. */
    private static function assignments(string $sql): string
    {
        $parts = preg_split('/\swhere\s/i', $sql) ?: [];
        $isPlain = preg_match('/^\s*update\b/i', $sql) && ! preg_match('/[(\']|--|\/\*/', $parts[0] ?? '(');

        return $isPlain ? $parts[0] : $sql;
    }
}
