<?php

declare(strict_types=1);

namespace Probe\Settings;

use Probe\ProbeException;

/**
 * What a Laravel config file gives, with this machine's variables and with none.
 *
 * @internal
 */
final readonly class PhpConfig
{
    /**
     * @param  array<int|string, mixed>  $portable  Each env() gave its fallback.
     * @param  array<int|string, mixed>  $local
     * @param  list<string>  $variables  The names that the file gives to env().
     */
    private function __construct(public array $portable, public array $local, public array $variables)
    {
    }

    public static function read(string $path): self
    {
        preg_match_all('/env\(\s*[\'"](\w+)[\'"]/', php_strip_whitespace($path), $found);

        return new self(self::evaluateWithoutVariables($path), self::evaluate($path), array_values(array_unique($found[1])));
    }

    /** @return array<int|string, mixed> */
    private static function evaluateWithoutVariables(string $path): array
    {
        [$exported, $env, $server] = [getenv(), $_ENV, $_SERVER];
        try {
            $_ENV = $_SERVER = [];
            foreach (array_keys($exported) as $name) {
                putenv((string) $name);
            }

            return self::evaluate($path);
        } finally {
            [$_ENV, $_SERVER] = [$env, $server];
            foreach ($exported as $name => $value) {
                putenv("$name=$value");
            }
        }
    }

    /** @return array<int|string, mixed> */
    private static function evaluate(string $path): array
    {
        $config = require $path;

        return is_array($config) ? $config : throw new ProbeException('it does not return an array.');
    }
}
