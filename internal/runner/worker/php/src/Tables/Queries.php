<?php

declare(strict_types=1);

namespace Probe\Worker\Tables;

use Closure;
use Illuminate\Database\Connection;
use Illuminate\Database\QueryException;
use Illuminate\Database\Schema\Builder;
use Probe\Worker\Hook\Hooks;

/** Notes the statements that a process sends through any of Laravel's connections, and notices a way around them. */
final class Queries
{
    /** Methods of the schema builder that ask the catalog about only the table which they are given. */
    private const ABOUT_ONE_TABLE = ['hasTable', 'hasColumn', 'hasColumns', 'getColumns', 'getColumnListing', 'getColumnType', 'getIndexes', 'getForeignKeys'];

    /** Laravel's code that takes the PDO only for a statement that is noted, a transaction, or the server's version. */
    private const USES_PDO = '#/Illuminate/(Database|Foundation/Testing|Testing|Queue)/#';

    public readonly Statements $statements;

    /** Set while the migration runs, or Probe asks. */
    public bool $muted = false;

    /** @var array<string, true> hashes of the statements so far */
    private array $seen = [];

    public function __construct(Hooks $hooks)
    {
        $this->statements = new Statements;
        $hooks->around(Connection::class, 'run', $this->run(...));
        foreach (['getPdo', 'getRawPdo', 'getReadPdo', 'getRawReadPdo'] as $method) {
            $hooks->around(Connection::class, $method, function (Closure $original) use ($method): mixed {
                $this->notePdo($method);

                return $original();
            }, required: false);
        }
        // Before Laravel 11, a connection hands its PDO to Doctrine, whose statements are not noted.
        $hooks->around(Connection::class, 'getDoctrineConnection', function (Closure $original): mixed {
            $this->statements->areKnown = $this->statements->areKnown && $this->muted;

            return $original();
        }, required: false);
    }

    /** Something is about to open a database with a PDO object of its own. */
    public function connect(string $callerFile): void
    {
        if (! $this->muted && ! self::isTrusted($callerFile)) {
            $this->statements->areKnown = false;
        }
    }

    /** @param list<mixed> $arguments */
    private function run(Closure $original, array $arguments, Connection $connection): mixed
    {
        if ($this->muted || ! $this->statements->areKnown) {
            return $original(...$arguments);
        }
        $sql = (string) $arguments[0];
        $this->note($sql, $connection);
        try {
            return $original(...$arguments);
        } catch (QueryException $error) {
            $this->statements->addFailure($sql);

            throw $error;
        }
    }

    private function note(string $sql, Connection $connection): void
    {
        $hash = hash('xxh128', $sql);
        if (isset($this->seen[$hash])) {
            return;
        }
        // The schema builder may send the same statement for another table.
        $table = Statements::readsCatalog($sql) ? self::askedAbout() : null;
        if ($table === null) {
            $this->seen[$hash] = true;
            $this->statements->add($sql);
        } else {
            $this->statements->addTable($connection->getTablePrefix().substr((string) strrchr(".$table", '.'), 1));
        }
    }

    /** Eloquent, for one, lists a table's columns to tell which are guarded. */
    private static function askedAbout(): ?string
    {
        foreach (debug_backtrace(limit: 20) as $frame) {
            if (($frame['object'] ?? null) instanceof Builder && in_array($frame['function'], self::ABOUT_ONE_TABLE, true)) {
                return is_string($frame['args'][0] ?? null) ? $frame['args'][0] : null;
            }
            if (isset($frame['file']) && ! self::isTrusted($frame['file'])) {
                break;
            }
        }

        return null;
    }

    private function notePdo(string $method): void
    {
        if (! $this->muted && $this->statements->areKnown) {
            $this->statements->areKnown = self::isLaravelsCall($method);
        }
    }

    /** From a hook on a method that gives a connection's PDO: whether Laravel or Probe asks, and no code that may send its own SQL. */
    public static function isLaravelsCall(string $method): bool
    {
        $frames = debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS, 16);
        $at = (int) array_search($method, array_column($frames, 'function'), true);
        // The DB facade passes a call on for its caller.
        $isPassedOn = ($frames[$at + 1]['function'] ?? '') === '__call';

        return ! $isPassedOn && self::isTrusted($frames[$at]['file'] ?? '');
    }

    private static function isTrusted(string $file): bool
    {
        return str_starts_with($file, dirname(__DIR__).'/') || preg_match(self::USES_PDO, $file) === 1;
    }
}
