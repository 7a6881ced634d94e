<?php

declare(strict_types=1);

namespace Probe\Worker\Laravel;

use PDO;
use PDOException;
use PDOStatement;

/** Runs Probe's own queries. A failure throws, whichever error mode the app has given its connection. */
final class Sql
{
    /** @param PDO::FETCH_*|null $fetchMode */
    public static function query(PDO $pdo, string $sql, ?int $fetchMode = null): PDOStatement
    {
        $statement = $fetchMode === null ? $pdo->query($sql) : $pdo->query($sql, $fetchMode);

        return $statement ?: throw new PDOException(implode(' ', $pdo->errorInfo()));
    }

    /** @return list<mixed> each row, as a list of its values */
    public static function rows(PDO $pdo, string $sql): array
    {
        return array_values(self::query($pdo, $sql)->fetchAll(PDO::FETCH_NUM));
    }
}
