<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

/** SQL that a migration or seeder ran. */
final class Statement
{
    private const WRITE = '/(?:^|;|\))\s*(?:(?:insert|replace)\b[\w\s]*?\binto|update(?:\s+ignore|\s+only)?|delete\s+from)\s+([^\s(;]+)/i';

    /**
     * @param  string  $place  the "path:line" that ran it
     * @param  list<string>  $files  the project's files that were on the stack
     */
    public function __construct(public readonly string $sql, public readonly string $place, public readonly array $files) {}

    /** A table's name without its schema and quotes. */
    public static function bare(string $table): string
    {
        return strtolower(trim(substr((string) strrchr(".$table", '.'), 1), '"`[]'));
    }

    /** @return list<string> the bare names of the tables whose rows it writes */
    public function tables(): array
    {
        preg_match_all(self::WRITE, $this->sql, $found);

        return array_map(self::bare(...), $found[1]);
    }

    /** @return list<string> the strings that it puts in the schema, such as a column's default */
    public function schemaStrings(): array
    {
        return preg_match('/^\s*(create|alter)\b/i', $this->sql) && preg_match_all("/'([^']*)'/", $this->sql, $found) ? $found[1] : [];
    }
}
