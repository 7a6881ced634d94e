<?php

declare(strict_types=1);

namespace Probe\Worker\Confine;

/** Finds SQL that would end a transaction, or outlast it. */
final class Commits
{
    private const ASKED = 'commit|end|abort|begin|start\s+transaction|prepare\s+transaction|rollback(?!\s+(work\s+|transaction\s+)?to\b)';

    /** MySQL commits before each of these, or cannot show what it would run, as in a stored procedure. */
    private const UNASKED = '(create|drop)(?!\s+temporary)|alter|rename|truncate|lock|grant|revoke|flush|analyze|optimize|repair|check'
        .'|install|uninstall|reset|execute|call|set\s+password|set\b[^;]*\bautocommit';

    /** Strings, quoted names and comments. Only MySQL always has escapes, and it runs a comment that starts with "!". */
    private const NOT_CODE = <<<'REGEX'
        ~\bE'(?:[^'\\]++|\\.)*+'|'[^']*+'|"[^"]*+"|`[^`]*+`|(?<![\w$])(\$\w*\$).*?\1|--[^\n]*+|/\*.*?\*/~si
        REGEX;

    private const NOT_MYSQL_CODE = <<<'REGEX'
        ~'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|`[^`]*+`|(?:--(?=\s)|\#)[^\n]*+|/\*M?!\d*|/\*.*?\*/|\*/~s
        REGEX;

    public static function isMySql(string $driver): bool
    {
        return in_array($driver, ['mysql', 'mariadb'], true);
    }

    /** @return string|null the first words of the statement */
    public static function firstIn(string $sql, string $driver): ?string
    {
        $statements = self::isMySql($driver) ? self::ASKED.'|'.self::UNASKED : self::ASKED;

        // PostgreSQL never rolls a sequence back.
        $pattern = "/(?|(?:^|;)\\s*($statements)\\b|\\b(setval)\\s*\\()/i";

        return preg_match($pattern, self::codeOf($sql, $driver), $found) ? strtolower($found[1]) : null;
    }

    /** The SQL without its strings, quoted names and comments. */
    public static function codeOf(string $sql, string $driver): string
    {
        return preg_replace(self::isMySql($driver) ? self::NOT_MYSQL_CODE : self::NOT_CODE, ' ', $sql) ?? $sql;
    }
}
