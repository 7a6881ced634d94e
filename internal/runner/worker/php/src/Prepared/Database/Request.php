<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Closure;
use Illuminate\Foundation\Application;

/** One call of `migrate` or `migrate:fresh`. */
final class Request
{
    /**
     * @param  Closure(): int  $migrate  runs the real command
     * @param  array<string, mixed>  $options
     * @param  bool  $alwaysReal  whether a plain run migrates here in any order of tests, so that the test sees all that migrating does
     */
    public function __construct(
        private readonly Closure $migrate,
        public readonly string $command,
        public readonly array $options = [],
        public readonly ?object $testCase = null,
        public readonly bool $alwaysReal = false,
    ) {}

    public function run(): int
    {
        return ($this->migrate)();
    }

    /** Who migrates, as a reason names it. */
    public function subject(): string
    {
        return $this->testCase === null ? 'a snippet' : $this->testCase::class;
    }

    /** @return list<string> the folders and files in which the command finds migrations and schema dumps */
    public function paths(Application $app): array
    {
        $given = array_map(
            static fn (string $path): string => str_starts_with($path, '/') ? $path : $app->basePath($path),
            [...(array) ($this->options['--path'] ?? []), ...(array) ($this->options['--schema-path'] ?? [])],
        );

        return array_values([...$app['migrator']->paths(), $app->databasePath('migrations'), $app->databasePath('schema'), ...$given]);
    }
}
