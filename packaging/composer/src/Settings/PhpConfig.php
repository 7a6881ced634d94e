<?php

declare(strict_types=1);

namespace Probe\Settings;

use Illuminate\Config\Repository;
use Illuminate\Container\Container;
use Probe\ProbeException;

/**
 * What a Laravel config file gives, with this machine's variables and with none. The rest of the
 * configuration counts as variables, since it is made from them.
 *
 * @internal
 */
final readonly class PhpConfig
{
    /**
     * @param  array<int|string, mixed>  $portable  Each env() and config() gave its fallback.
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
        $app = Container::getInstance();
        [$exported, $env, $server, $config] = [getenv(), $_ENV, $_SERVER, $app->make('config')];
        try {
            $app->instance('config', new Repository());
            $_ENV = $_SERVER = [];
            foreach (array_keys($exported) as $name) {
                putenv((string) $name);
            }

            return self::evaluate($path);
        } finally {
            $app->instance('config', $config);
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
