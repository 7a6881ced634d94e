<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

use Probe\Worker\Protocol\Slot;

/** Makes a forked child look like a process that the caller has just started. */
final class Environment
{
    /** Has as keys the entries of $_SERVER that differ in each process, and so count as no input. */
    public const PER_PROCESS = ['argv' => 0, 'argc' => 0, 'REQUEST_TIME' => 0, 'REQUEST_TIME_FLOAT' => 0];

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

    /** Takes the caller's umask, and its limit on open files. The daemon has the caller's other limits already. */
    public static function takeLimits(Slot $slot): void
    {
        umask($slot->umask);
        if ($slot->openFiles > 0 && function_exists('posix_getrlimit') && function_exists('posix_setrlimit')) {
            $hard = (posix_getrlimit() ?: [])['hard openfiles'] ?? 'unlimited';
            $hard = $hard === 'unlimited' ? POSIX_RLIMIT_INFINITY : (int) $hard;
            posix_setrlimit(POSIX_RLIMIT_NOFILE, $slot->openFiles, $hard);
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
