<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

/** The values in which a migration has put its own time, such as a model's `created_at`. An image gives them the time of its loading. */
final class Timestamps
{
    private const FORMAT = 'Y-m-d H:i:s';

    /** @var array<string, int> each that is in a row, with its age in seconds as the migration ended */
    public array $found = [];

    /** @var array<string, int> the same for every second of the migration */
    private array $possible = [];

    public function __construct(int $began, int $ended)
    {
        for ($second = $began; $second <= $ended; $second++) {
            $this->possible[date(self::FORMAT, $second)] = $ended - $second;
        }
    }

    /** Reports whether the whole value is one of them. */
    public function take(string $value): bool
    {
        if (isset($this->possible[$value])) {
            $this->found[$value] = $this->possible[$value];
        }

        return isset($this->found[$value]);
    }

    /**
     * Code may have made another value from one, such as its month, in a way that its source does not show. So they serve for a day.
     *
     * @param  array<string, int>  $found
     */
    public static function areOfToday(array $found): bool
    {
        return preg_grep('/^'.date('Y-m-d').' /', array_keys($found), PREG_GREP_INVERT) === [];
    }

    /**
     * @param  array<string, int>  $found
     * @return string the SQL, as if the migration had just ended
     */
    public static function renew(string $sql, array $found): string
    {
        [$now, $literals] = [time(), []];
        foreach ($found as $value => $age) {
            $literals["'$value'"] = "'".date(self::FORMAT, $now - $age)."'";
        }

        return strtr($sql, $literals);
    }
}
