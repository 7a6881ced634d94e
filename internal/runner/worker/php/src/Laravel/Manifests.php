<?php

declare(strict_types=1);

namespace Probe\Worker\Laravel;

/** Laravel's lists of packages and of providers. Any boot writes them when they are missing or out of date. */
final class Manifests
{
    /** @return list<string> where Laravel's variables put them */
    public static function renamed(string $root): array
    {
        $paths = array_map(static fn (string $name): mixed => $_SERVER[$name] ?? $_ENV[$name] ?? getenv($name), ['APP_PACKAGES_CACHE', 'APP_SERVICES_CACHE']);

        return array_map(static fn (string $path): string => str_starts_with($path, '/') ? $path : "$root/$path", array_values(array_filter($paths, is_string(...))));
    }

    /** Whether the path is one of them in bootstrap/cache, or the draft of one. */
    public static function includes(string $path, string $root): bool
    {
        if (preg_match('#/bootstrap/cache/([^/]+\.php)\w*$#', $path, $match) !== 1) {
            return false;
        }

        return in_array($match[1], ['packages.php', 'services.php'], true) || in_array("$root/bootstrap/cache/$match[1]", self::renamed($root), true);
    }
}
