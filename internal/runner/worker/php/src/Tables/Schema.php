<?php

declare(strict_types=1);

namespace Probe\Worker\Tables;

use Probe\Worker\Boot\Fingerprint;

/** A migrated database: what each table and view holds, and which others a statement on it can reach. Names are in lower case. */
final class Schema
{
    /** How a table is used. Each way reaches all that the one before it does. A change to a referenced column counts as DELETE. */
    public const READ = 0;

    public const WRITE = 1;

    public const DELETE = 2;

    /** @var array<string, list<mixed>> the definition, indexes, triggers, rows and counter of each */
    private array $parts = [];

    /** @var array<string, string> SQL that names the tables behind each view */
    private array $views = [];

    /** @var array<string, string> SQL that runs when a table is written */
    private array $triggers = [];

    /** @var list<array{child: string, parent: string, column: string}> one for each column of the parent that a foreign key refers to */
    private array $foreignKeys = [];

    /** The bodies of the functions and procedures, any of which any statement may call. */
    private string $routines = '';

    /** @var list<mixed> what belongs to no table, such as types and settings */
    private array $rest = [];

    public function add(string $table, mixed $part): void
    {
        $this->parts[strtolower($table)][] = [$table, $part];
    }

    /** @param iterable<mixed> $rows */
    public function addRows(string $table, iterable $rows): void
    {
        $digest = hash_init('xxh128');
        foreach ($rows as $row) {
            hash_update($digest, serialize($row));
        }
        $this->add($table, hash_final($digest));
    }

    public function addView(string $name, string $sql): void
    {
        $this->add($name, $sql);
        $this->views[strtolower($name)] = ($this->views[strtolower($name)] ?? '')." $sql";
    }

    public function addTrigger(string $table, string $sql): void
    {
        $this->add($table, $sql);
        $this->triggers[strtolower($table)] = ($this->triggers[strtolower($table)] ?? '')." $sql";
    }

    public function addForeignKey(string $child, string $parent, string $column): void
    {
        $this->foreignKeys[] = ['child' => strtolower($child), 'parent' => strtolower($parent), 'column' => strtolower($column)];
    }

    public function addRoutine(string $body): void
    {
        $this->addRest($body);
        $this->routines .= " $body";
    }

    public function addRest(mixed $part): void
    {
        $this->rest[] = $part;
    }

    /** @return array<string, string> the value of each input key that a test of this database can have */
    public function digests(Fingerprint $fingerprint): array
    {
        $digests = ['migrations:' => $fingerprint->of($this->rest)];
        foreach ($this->parts as $table => $parts) {
            // A test that updates the table depends on its children only while the column is among these.
            $digests["table:$table"] = $fingerprint->of([$parts, $this->related('parent', "$table", 'column')]);
            $digests["references:$table"] = $fingerprint->of($this->related('parent', "$table", 'child'));
        }

        return $digests;
    }

    /** @return array<string, int>|null how each table was used, directly or through others; null if that cannot be told */
    public function reachedBy(Statements $statements): ?array
    {
        // A routine may put its SQL together.
        if (preg_match('/\b(execute|prepare)\b/i', $this->routines) || Statements::readsCatalog($this->routines.implode($this->views).implode($this->triggers))) {
            return null;
        }
        $reached = [];
        $this->follow(Statements::words($this->routines), self::DELETE, $reached);
        foreach ($statements->words as $use => $words) {
            $this->follow($words, $use, $reached);
        }
        foreach ($statements->updates as ['words' => $words, 'assigned' => $assigned]) {
            foreach ($this->namedBy($words) as $table) {
                $changesKey = array_filter($this->related('parent', $table, 'column'), static fn (string $column): bool => self::isAmong($column, $assigned)) !== [];
                $this->reach($table, $changesKey ? self::DELETE : self::WRITE, $reached);
            }
        }
        foreach ($statements->tables as $table) {
            $this->reach($table, self::READ, $reached);
        }

        return $reached;
    }

    /**
     * @param  array<string, true>  $words
     * @param  array<string, int>  $reached
     */
    private function follow(array $words, int $use, array &$reached): void
    {
        foreach ($this->namedBy($words) as $table) {
            $this->reach($table, $use, $reached);
        }
    }

    /** @param array<string, int> $reached */
    private function reach(string $table, int $use, array &$reached): void
    {
        if (($reached[$table] ?? -1) >= $use) {
            return;
        }
        $reached[$table] = $use;
        $this->follow(Statements::words($this->views[$table] ?? ''), $use === self::READ ? self::READ : self::DELETE, $reached);
        if ($use === self::READ) {
            return;
        }
        $this->follow(Statements::words($this->triggers[$table] ?? ''), self::DELETE, $reached);
        foreach ($this->related('child', $table, 'parent') as $parent) {
            $this->reach($parent, self::READ, $reached);
        }
        foreach ($use === self::DELETE ? $this->related('parent', $table, 'child') : [] as $child) {
            $this->reach($child, self::DELETE, $reached);
        }
    }

    /**
     * @param  array<string, true>  $words
     * @return list<string>
     */
    private function namedBy(array $words): array
    {
        $tables = $words === [] ? [] : array_map(strval(...), array_keys($this->parts));

        return array_values(array_filter($tables, static fn (string $table): bool => self::isAmong($table, $words)));
    }

    /** @param array<string, true> $words */
    private static function isAmong(string $name, array $words): bool
    {
        return array_diff_key(Statements::words($name), $words) === [];
    }

    /**
     * @param  'child'|'parent'  $role
     * @param  'child'|'parent'|'column'  $wanted
     * @return list<string> that part of the foreign keys in which the table has the role, sorted
     */
    private function related(string $role, string $table, string $wanted): array
    {
        $related = array_unique(array_column(array_filter($this->foreignKeys, static fn (array $key): bool => $key[$role] === $table), $wanted));
        sort($related, SORT_STRING);

        return $related;
    }
}
