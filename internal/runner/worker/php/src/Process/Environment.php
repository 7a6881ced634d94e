<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

use Probe\Worker\Protocol\Slot;

/** Makes a forked child look like a process that the caller has just started. */
final class Environment
{
    /** Has as keys the entries of $_SERVER that differ in each process, and so count as no input. */
    public const PER_PROCESS = ['argv' => 0, 'argc' => 0, 'REQUEST_TIME' => 0, 'REQUEST_TIME_FLOAT' => 0];

    /** The resources in the order in which a caller lists them, each with its name in posix_getrlimit(). */
    private const LIMITS = [
        'AS' => 'totalmem', 'CORE' => 'core', 'CPU' => 'cpu', 'DATA' => 'data', 'FSIZE' => 'filesize',
        'MEMLOCK' => 'memlock', 'NOFILE' => 'openfiles', 'NPROC' => 'maxproc', 'STACK' => 'stack',
    ];

    /** Systems write "unlimited" as different numbers, all above this one. */
    private const NO_LIMIT = 1 << 62;

    /** @param string $packed base64 of NAME=VALUE pairs joined by NUL, since values need not be UTF-8 */
    public static function replace(string $packed): void
    {
        foreach (array_keys(getenv()) as $name) {
            if ($name !== '') {
                putenv((string) $name);
            }
        }
        foreach ($variables = self::unpack($packed) as $name => $value) {
            putenv("$name=$value");
        }

        $order = strtoupper((string) ini_get('variables_order'));
        $_ENV = str_contains($order, 'E') ? $variables : [];
        $_SERVER = ['DOCUMENT_ROOT' => '', 'REQUEST_TIME' => time(), 'REQUEST_TIME_FLOAT' => microtime(true)] + $variables;
    }

    /** Takes the caller's umask and soft limits. Only under `serve` can any but that on open files differ from this process's. */
    public static function takeLimits(Slot $slot): void
    {
        umask($slot->umask);
        if (! function_exists('posix_getrlimit') || ! function_exists('posix_setrlimit')) {
            return;
        }
        $limits = explode(' ', $slot->otherLimits);
        foreach (array_keys(self::LIMITS) as $at => $resource) {
            $soft = strstr($limits[$at] ?? '', '/', true);
            if ($soft !== false && $resource !== 'NOFILE') {
                self::setSoftLimit($resource, (int) min(hexdec($soft), self::NO_LIMIT));
            }
        }
        if ($slot->openFiles > 0) {
            self::setSoftLimit('NOFILE', $slot->openFiles);
        }
    }

    /** Applies what differs between two callers' variables, and keeps what the process has set since the first. */
    public static function update(string $from, string $to): void
    {
        if ($from === $to) {
            return;
        }
        [$old, $new] = [self::unpack($from), self::unpack($to)];
        foreach (array_keys(array_diff_key($old, $new)) as $name) {
            putenv("$name");
            unset($_ENV[$name], $_SERVER[$name]);
        }
        foreach (array_diff_assoc($new, $old) as $name => $value) {
            self::set("$name", $value);
        }
    }

    public static function set(string $name, string $value): void
    {
        putenv("$name=$value");
        $_ENV[$name] = $_SERVER[$name] = $value;
    }

    /** Puts a variable back as it was in each of its three places. False and null mean that it was not set there. */
    public static function restore(string $name, string|false $exported, mixed $inEnv, mixed $inServer): void
    {
        putenv($exported === false ? $name : "$name=$exported");
        [$_ENV[$name], $_SERVER[$name]] = [$inEnv, $inServer];
        if ($inEnv === null) {
            unset($_ENV[$name]);
        }
        if ($inServer === null) {
            unset($_SERVER[$name]);
        }
    }

    /** @param list<string> $arguments */
    public static function setCommandLine(string $script, array $arguments): void
    {
        foreach (['PHP_SELF', 'SCRIPT_NAME', 'SCRIPT_FILENAME', 'PATH_TRANSLATED'] as $name) {
            $_SERVER[$name] = $script;
        }
        $GLOBALS['argv'] = $_SERVER['argv'] = [$script, ...$arguments];
        $GLOBALS['argc'] = $_SERVER['argc'] = count($arguments) + 1;
    }

    /** No process can pass its hard limit. */
    private static function setSoftLimit(string $resource, int $soft): void
    {
        $hard = (posix_getrlimit() ?: [])['hard '.self::LIMITS[$resource]] ?? 'unlimited';
        $hard = $hard === 'unlimited' ? self::NO_LIMIT : (int) $hard;
        [$soft, $hard] = array_map(static fn (int $limit): int => $limit >= self::NO_LIMIT ? POSIX_RLIMIT_INFINITY : $limit, [min($soft, $hard), $hard]);
        posix_setrlimit(constant("POSIX_RLIMIT_$resource"), $soft, $hard);
    }

    /** @return array<int|string, string> */
    private static function unpack(string $packed): array
    {
        $variables = [];
        foreach (explode("\0", base64_decode($packed)) as $pair) {
            if (strpos($pair, '=') > 0) {
                [$name, $value] = explode('=', $pair, 2);
                $variables[$name] = $value;
            }
        }

        return $variables;
    }
}
