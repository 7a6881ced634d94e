<?php

declare(strict_types=1);

namespace Probe\Worker\Boot;

use Closure;
use LogicException;
use Probe\Worker\Hook\Hooks;

/**
 * Steps in around each config file. No version of Laravel has a method for that alone, so its loader
 * is given one script of Probe's in place of every file, and that script calls next().
 */
final class ConfigFiles
{
    public const LOADER = 'Illuminate\Foundation\Bootstrap\LoadConfiguration';

    /** Static because the script must find it. */
    private static self $loading;

    /** @var list<string> the files that the loader has yet to require */
    private array $waiting = [];

    /** @var array<string, mixed> the local variables that earlier files left */
    private array $scope = [];

    /**
     * @param  Closure(string, Closure(): array{mixed, array<string, mixed>}): array{mixed, array<string, mixed>}  $handler
     *   takes a file and the way to run it, and returns what that would: the file's value and its local variables
     */
    public function __construct(Hooks $hooks, private readonly Closure $handler)
    {
        $hooks->around(self::LOADER, 'getConfigurationFiles', function (Closure $original, array $arguments, object $loader): mixed {
            $files = $original(...$arguments);
            if ($loader::class !== self::LOADER) {
                return $files;
            }
            [self::$loading, $this->waiting, $this->scope] = [$this, array_values($files), []];

            return array_map(static fn (): string => dirname(__DIR__, 2).'/config-file.php', $files);
        }, required: false);
    }

    /** @param array<string, mixed> $scope the variables that the loader's own `require` would have given the file */
    public static function next(array $scope, ?object $loader): mixed
    {
        $files = self::$loading;
        $file = array_shift($files->waiting) ?? throw new LogicException('the loader requires more config files than it found');
        $require = self::requirer();
        // Up to Laravel 10, all files share the loader's own variables.
        $shared = isset($scope['repository']);
        $given = array_replace($scope, ['path' => $file]) + $files->scope;
        [$value, $left] = ($files->handler)($file, static function () use ($require, $loader, $file, $given, $scope, $shared): array {
            [$value, $left] = $loader === null ? $require->bindTo(null)($file, $given) : $require->call($loader, $file, $given);

            return [$value, $shared ? array_diff_key($left, $scope) : []];
        });
        $files->scope = $left;

        return $value;
    }

    /** Returns a closure that takes a file and its variables. It has no parameter, which the file would see. */
    private static function requirer(): Closure
    {
        return function (): array {
            extract(func_get_arg(1));

            return [require func_get_arg(0), get_defined_vars()];
        };
    }
}
