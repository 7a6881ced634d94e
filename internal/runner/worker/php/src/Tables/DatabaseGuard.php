<?php

declare(strict_types=1);

namespace Probe\Worker\Tables;

use Closure;
use Illuminate\Database\Connection;
use Probe\Worker\Confine\Commits;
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

    /** @var list<string> patterns for the statements that are refused */
    private array $forbidden = [];

    public function __construct(Hooks $hooks)
    {
        foreach (['getPdo', 'getReadPdo', 'getRawPdo'] as $method) {
            $hooks->around(Connection::class, $method, function (Closure $original, array $arguments, Connection $connection): mixed {
                // The name is not enough, since a migration can point it at another database.
                if ($this->settings !== null && $connection->getConfig() !== $this->settings) {
                    $this->refuse("use the connection {$connection->getName()}");
                }

                return $original();
            });
        }
        $hooks->around(Connection::class, 'run', function (Closure $original, array $arguments): mixed {
            foreach ($this->forbidden as $pattern) {
                if (preg_match($pattern, (string) $arguments[0]) !== 0) {
                    $this->refuse('run a statement that reaches past the database');
                }
            }

            return $original(...$arguments);
        });
    }

    /**
     * @template T
     *
     * @param  Closure(): T  $work
     * @return T
     */
    public function around(Connection $connection, Closure $work): mixed
    {
        $others = Commits::isMySql($connection->getDriverName()) ? [self::otherMysqlDatabases($connection)] : [];
        [$this->settings, $this->forbidden] = [$connection->getConfig(), [Migration::BEYOND_THE_DATABASE, self::ON_FILES_OR_RIGHTS, ...$others]];
        try {
            return $work();
        } finally {
            [$this->settings, $this->forbidden] = [null, []];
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
