<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

/** The names of a slot's databases. Each starts with the configured name, as far as that fits, and holds the whole token. */
final class Names
{
    /** PostgreSQL's limit in bytes. MySQL allows one more. */
    private const MAX_BYTES = 63;

    /** A name that fits has the form that Laravel's parallel testing gives. */
    public static function slot(string $configured, string $token): string
    {
        return self::fit($configured, "_test_$token");
    }

    public static function template(string $configured, string $token, string $image): string
    {
        return self::fit($configured, "_test_{$token}_".hash('xxh32', $image));
    }

    /** Whether Probe would give this name to a slot's database, or to its template of an image. */
    public static function isFor(string $configured, string $image, string $name): bool
    {
        return preg_match('/_test_(\d+)(_[0-9a-f]{8})?$/D', $name, $found) === 1
            && $name === ($image === '' ? self::slot($configured, $found[1]) : self::template($configured, $found[1], $image));
    }

    public static function registry(string $configured): string
    {
        return self::fit($configured, '_probe_registry');
    }

    private static function fit(string $configured, string $suffix): string
    {
        if (strlen($configured.$suffix) <= self::MAX_BYTES) {
            return $configured.$suffix;
        }
        $suffix = substr(hash('xxh32', $configured), 0, 4).$suffix;

        return mb_strcut($configured, 0, self::MAX_BYTES - strlen($suffix), 'UTF-8').$suffix;
    }
}
