<?php

declare(strict_types=1);

namespace Probe\Laravel;

use Dotenv\Dotenv;
use Dotenv\Repository\Adapter\ArrayAdapter;
use Dotenv\Repository\Adapter\PutenvAdapter;
use Dotenv\Repository\RepositoryBuilder;
use Illuminate\Foundation\Application;
use Illuminate\Support\Env;

/**
 * Tells the variables that Laravel loaded from .env from those that the process was given.
 * In a child the former would beat phpunit.xml, and lead the tests to the development database.
 *
 * @internal
 */
final class DotenvVariables
{
    /**
     * @param  array<string, string>  $variables
     * @return array<string, string>
     */
    public static function removeFrom(array $variables, object $app): array
    {
        return array_diff_key($variables, self::loaded($variables) ?: self::sameAsInFile($variables, $app));
    }

    /**
     * Laravel's repository may overwrite only what it has written itself.
     *
     * @param  array<string, string>  $variables
     * @return array<string, string>
     */
    private static function loaded(array $variables): array
    {
        $before = [$_ENV, $_SERVER];
        $loaded = array_filter(
            $variables,
            static fn (string $value, int|string $name): bool => $name !== '' && Env::getRepository()->set((string) $name, $value),
            ARRAY_FILTER_USE_BOTH,
        );
        [$_ENV, $_SERVER] = $before;

        return $loaded;
    }

    /**
     * For a repository that was replaced after the boot, as by Env::extend(), and so remembers nothing.
     *
     * @param  array<string, string>  $variables
     * @return array<string, string>
     */
    private static function sameAsInFile(array $variables, object $app): array
    {
        if (! $app instanceof Application || $app->configurationIsCached()) {
            return [];
        }
        $repository = RepositoryBuilder::createWithNoAdapters()->addReader(PutenvAdapter::class)->addWriter(ArrayAdapter::class)->make();
        $inFile = Dotenv::create($repository, $app->environmentPath(), $app->environmentFile())->safeLoad();
        if ($app->environmentFile() !== '.env') {
            // It is what chose the file.
            unset($inFile['APP_ENV']);
        }

        return array_intersect_assoc($variables, $inFile);
    }
}
