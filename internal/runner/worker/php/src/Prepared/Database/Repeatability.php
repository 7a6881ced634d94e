<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Probe\Worker\Record\Markers;

/**
 * Whether another migration from the same inputs would leave the same database. PHP gives no sign when the clock or chance
 * is used, so there are three tests: the code that wrote rows must not call on either, no step may branch on either, and the
 * inputs must spell out each value. Timestamps that can be renewed are excepted, and so are salts, which no test can foresee.
 */
final class Repeatability
{
    /** A column such as `created_at`, as a model or a row has it. */
    private const TIMESTAMP = '(?:->\w+_at\b|\[[\'"]\w+_at[\'"]\])';

    /** The time that goes straight into such a column, and a hash or cipher, also of a random text. The rows show what became of them. */
    private const EXCEPTED = '(?:_at[\'"]\s*=>|'.self::TIMESTAMP.'\s*=)\s*'
        .'(?:(?:[\w\\\\]*(?:Carbon\w*|Date)::)?now\(\)(?:->toDateTimeString\(\))?|\$\w+'.self::TIMESTAMP.')\s*[,;\]]'
        .'|\b(?:Hash::make|bcrypt|password_hash|encrypt\w*)\s*\((?:\s*[\w\\\\]*Str::random\(\d*\)\s*[,)])?';

    /** A value that is made from a timestamp, such as its month, is not renewed with it. So the code that writes rows may read none. */
    private const READS_TIMESTAMP = '/(?:'.self::EXCEPTED.')(*SKIP)(*FAIL)|'.self::TIMESTAMP.'(?!\s*=[^=>])/i';

    /** Most models read their timestamps, so in them it counts only to take one apart. A whole date would show in the rows. */
    private const CLOCK_OR_CHANCE = '/(?:'.self::EXCEPTED.')(*SKIP)(*FAIL)|'.self::TIMESTAMP.'\??->(?!to\w+String|diffForHumans)|->freshTimestamp'
        .'|(?<![\w$])(now|today|tomorrow|yesterday|\w*rand|random\w*|inRandomOrder|\w*shuffle|uniqid|fake|factory)\s*\('
        .'|(?<![\w$>:])(time|date|gmdate|idate|getdate|microtime|hrtime|mktime|strtotime|date_create\w*|getmypid|gethostname|tempnam)\s*\('
        .'|::(\w*uuid\d?|ulid|password)\s*\(|\b(Carbon\w*|Date)::(parse|create\w*)|\bnew\s+[\w\\\\]*(Carbon|DateTime|Randomizer)|faker\b|REQUEST_TIME/i';

    /** The lifetime of a cache entry, as in `Cache::put($key, $value, now()->addHour())`. If such a date were kept, the values would show it. */
    private const LIFETIME = ',\s*(?:[\w\\\\]*(?:Carbon\w*|Date)::)?now\(\)->add(?:Second|Minute|Hour|Day|Week)s?\([^()]*\)\s*(?=[,)])';

    private const CLOCK_OR_CHANCE_IN_SQL = '/\b(now|rand|random\w*|uuid\w*|gen_random_uuid|unix_timestamp|unixepoch|clock_timestamp|sysdate|curdate|curtime|current_database|database)\s*\('
        ."|\bcurrent_(date|time|timestamp)\b|'now'/i";

    /** A date, a time of day other than midnight, or a Unix time in this half century. */
    private const MOMENT = '/\d{4}-\d\d-\d\d|(?!00:00:00)\d\d:\d\d:\d\d|^[12]\d{9}(\d{3})?(\.\d+)?$/';

    /** A password's hash, or a value that Laravel has encrypted. */
    private const SALTED = '#^(\$2y\$\d\d\$[\w./]{53}|\$argon2id?\$[\w$=,+/]+|eyJpdiI6[\w+/]+=*)$#D';

    private const SHORTEST_SECRET = 4;

    /** Whether the database has any row, apart from its list of migrations. */
    public bool $hasRows = false;

    private readonly string $text;

    /** @var array<string, int> the words of that text */
    private readonly array $words;

    /**
     * @param  string  $text  all that the migration read
     * @param  Timestamps|null  $timestamps  takes those in the rows, if they can be renewed
     */
    public function __construct(
        private readonly Migration $migration,
        private readonly Sources $sources,
        string $text,
        private readonly ?Timestamps $timestamps,
        private readonly ?Markers $markers,
    ) {
        $this->text = strtolower($text);
        $this->words = array_flip([...self::words($this->text), 'true', 'false', 'null']);
    }

    /**
     * @param  iterable<string, string>  $values  every value of every row, with its table as the key
     * @return string|null "path:line does X", if there is a doubt
     */
    public function doubt(iterable $values): ?string
    {
        $writers = [];
        foreach ($this->migration->statements as $statement) {
            foreach ($statement->tables() as $table) {
                $writers[$table][] = $statement;
            }
        }
        [$filled, $unspelled] = [[], null];
        foreach ($values as $table => $value) {
            $filled[$table = Statement::bare($table)] = true;
            $isSettled = $unspelled !== null || $this->timestamps?->take($value) || preg_match(self::SALTED, $value);
            $what = $isSettled ? null : $this->unspelled($value);
            if ($what !== null) {
                $unspelled = ($writers[$table][0]->place ?? 'a migration')." puts $what in the table $table";
            }
        }
        $this->hasRows = $filled !== [];

        return $unspelled ?? $this->inCode($writers, $filled) ?? $this->inSql() ?? $this->inConditions();
    }

    /**
     * Whether another migration would leave the same values in the process, and none of them can be a secret.
     *
     * @param  list<string>  $values
     * @param  list<string>  $files  the code that made them
     */
    public function vouchesFor(array $values, array $files): bool
    {
        $named = array_values(array_filter($this->sources->withWhatTheyName($files), $this->mayHaveRun(...)));
        $clockOrChance = '/'.self::LIFETIME.'(*SKIP)(*FAIL)|'.substr(self::CLOCK_OR_CHANCE, 1);

        return array_filter($values, fn (string $value): bool => $this->unspelled($value) !== null) === []
            && ! $this->holdsAVariable(implode("\n", $values))
            && $this->sources->find($named, $clockOrChance, new IdleCode($this->sources, $named, $this->markers)) === null;
    }

    /** A PIN would pass for an id, and a password may be made of words that the source has. */
    private function holdsAVariable(string $values): bool
    {
        $isHeld = fn (mixed $variable): bool => is_string($variable) && strlen($variable) >= self::SHORTEST_SECRET
            && str_contains($values, $variable) && ! str_contains($this->text, strtolower($variable));

        return array_filter([...array_values(getenv()), ...array_values($_ENV), ...array_values($_SERVER)], $isHeld) !== [];
    }

    /** A test that migrates at its first query has run code of its own by then, such as a factory. Markers tell that apart. */
    private function mayHaveRun(string $file): bool
    {
        $ran = [...array_keys($this->migration->steps + $this->migration->querying + $this->migration->caching), ...$this->migration->watch->included];

        return ! $this->markers?->hasServed($file) || in_array($file, $ran, true) || in_array(hash_file('xxh128', $file), $this->migration->watch->entered, true);
    }

    /**
     * @param  array<string, list<Statement>>  $writers  by table
     * @param  array<string, true>  $filled  the tables that have rows
     */
    private function inCode(array $writers, array $filled): ?string
    {
        // Rows that no statement accounts for may come from any step. A seeder that wrote nothing may write next time.
        $files = array_keys(array_diff_key($filled, $writers) === [] ? array_filter($this->migration->steps) : $this->migration->steps);
        foreach (array_merge(...array_values(array_intersect_key($writers, $filled))) as $statement) {
            array_push($files, ...$statement->files);
        }
        $named = $this->sources->withWhatTheyName(array_unique($files));
        $idle = new IdleCode($this->sources, $named, $this->markers);
        $place = $this->sources->find($named, self::CLOCK_OR_CHANCE, $idle) ?? $this->sources->find(array_unique($files), self::READS_TIMESTAMP, $idle);

        return $place === null ? null : "$place uses the clock or chance, as now() and factories do";
    }

    private function inConditions(): ?string
    {
        $place = (new Conditions($this->sources))->find(array_keys($this->migration->steps));

        return $place === null ? null : "$place lets the clock or chance decide what it does";
    }

    private function inSql(): ?string
    {
        foreach ($this->migration->statements as $statement) {
            if ($statement->tables() !== [] && preg_match(self::CLOCK_OR_CHANCE_IN_SQL, $statement->sql)) {
                return "$statement->place uses the clock or chance in SQL";
            }
            foreach ($statement->schemaStrings() as $string) {
                $what = $this->unspelled($string);
                if ($what !== null) {
                    return "$statement->place puts $what in the schema";
                }
            }
        }

        return null;
    }

    /** Says what kind of value it is, unless the inputs spell it out. A short number is an id or a count. */
    private function unspelled(string $value): ?string
    {
        preg_match_all(self::MOMENT, $value, $moments);
        foreach ($moments[0] as $moment) {
            if (! str_contains($this->text, $moment)) {
                return 'the time';
            }
        }
        foreach (self::words(strtolower($value)) as $word) {
            if (! isset($this->words[$word]) && ! preg_match('/^\d{1,6}$/', $word)) {
                return 'a computed value';
            }
        }

        return null;
    }

    /** @return list<string> */
    private static function words(string $text): array
    {
        return preg_split('/[^a-z0-9]+/', $text, flags: PREG_SPLIT_NO_EMPTY) ?: [];
    }
}
