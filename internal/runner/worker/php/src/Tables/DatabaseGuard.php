<?php

declare(strict_types=1);

namespace Probe\Worker\Tables;

use Closure;
use Illuminate\Database\Connection;
use Probe\Worker\Confine\Commits;
use Probe\Worker\Confine\Native\HeldPdo;
use Probe\Worker\Confine\Native\Hold;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Laravel\Sql;
use Probe\Worker\Prepared\Database\Migration;
use RuntimeException;

/** Keeps a migration that no test has asked for inside one database. Nothing rolls it back, so it is stopped before it gets out. */
final class DatabaseGuard
{
    /** SQL that writes a file or changes a user's rights. */
    private const ON_FILES_OR_RIGHTS = '/(^|;)\s*(grant|revoke|vacuum\b.*\binto|copy\b.*\b(to|program))\b|\binto\s+(out|dump)file\b/is';

    /** What the work last tried. It may have caught the refusal. */
    public ?string $refused = null;

    /** @var array<string, mixed>|null the settings of the only connection that may be used, while the work runs */
    private ?array $settings = null;

    public function __construct(Hooks $hooks)
    {
        foreach (['getPdo', 'getReadPdo', 'getRawPdo', 'getRawReadPdo'] as $method) {
            $hooks->around(Connection::class, $method, function (Closure $original, array $arguments, Connection $connection): mixed {
                // The name is not enough, since a migration can point it at another database.
                if ($this->settings !== null && $connection->getConfig() !== $this->settings) {
                    $this->refuse("use the connection {$connection->getName()}");
                }

                return $original();
            }, required: $method !== 'getRawReadPdo');
        }
    }

    /**
     * The SQL is checked as it reaches a PDO object, so it does not matter whether it came through Laravel.
     *
     * @template T
     *
     * @param  Closure(): T  $work
     * @return T
     */
    public function around(Connection $connection, Closure $work): mixed
    {
        // This also connects, which may have Probe create the database.
        $pdo = $connection->getPdo();
        if (! in_array(HeldPdo::class, class_uses_recursive($pdo), true)) {
            $this->refuse('use a connection whose statements cannot be checked');
        }
        $others = Commits::isMySql($connection->getDriverName()) ? [self::otherMysqlDatabases($connection)] : [];
        $this->settings = $connection->getConfig();
        Hold::$inspect = function (string $sql) use ($connection, $others): void {
            $this->check($sql, $connection, [Migration::BEYOND_THE_DATABASE, self::ON_FILES_OR_RIGHTS, ...$others]);
        };
        try {
            return $work();
        } finally {
            [$this->settings, Hold::$inspect] = [null, null];
        }
    }

    /** @param list<string> $forbidden patterns */
    private function check(string $sql, Connection $connection, array $forbidden): void
    {
        // Laravel sends this whenever it connects to MySQL.
        if ($sql === "use `{$connection->getDatabaseName()}`;") {
            return;
        }
        // A comment may stand before a statement, and a string may be the body of a routine.
        $code = Commits::codeOf($sql, $connection->getDriverName());
        foreach ($forbidden as $pattern) {
            if (preg_match($pattern, $sql) !== 0 || preg_match($pattern, $code) !== 0) {
                $this->refuse('run a statement that reaches past the database');
            }
        }
    }

    /** In MySQL a statement can name a table of any database, and "schema" is another word for one. */
    private static function otherMysqlDatabases(Connection $connection): string
    {
        $names = array_diff(array_column(Sql::rows($connection->getPdo(), 'show databases'), 0), [$connection->getDatabaseName(), 'information_schema']);
        $prefixes = array_map(static fn (string $name): string => '|(?<![\w$])'.preg_quote($name, '/').'[`"]?\s*\.', $names);

        return '/\b(create|alter|drop)\s+schema\b'.implode($prefixes).'/i';
    }

    private function refuse(string $attempt): never
    {
        $this->refused = $attempt;

        throw new RuntimeException("the migrations $attempt");
    }
}
