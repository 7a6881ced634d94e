<?php

declare(strict_types=1);

namespace Probe\Worker\Suite;

/** The runner's command line, in the spelling of the installed PHPUnit. */
final class Arguments
{
    /**
     * @param  array<string, mixed>  $job
     * @return list<string>
     */
    public static function build(array $job, string $scratch, int $major): array
    {
        // Reports and caches that the configuration names would be written by every fork at once.
        $arguments = [
            '--configuration', (new Paths($job['root']))->absolute($job['configuration']),
            '--no-coverage', '--no-logging', '--colors=never',
            '--log-junit', "$scratch/junit.xml",
            ...($major < 10 ? ['--do-not-cache-result'] : ['--no-output', '--cache-directory', "$scratch/phpunit"]),
        ];
        if (isset($job['filter'])) {
            $arguments[] = '--filter='.$job['filter'];
        }
        if (isset($job['testsuites'])) {
            $arguments[] = '--testsuite='.implode(',', $job['testsuites']);
        }
        foreach (['--group' => $job['groups'] ?? [], '--exclude-group' => $job['exclude_groups'] ?? []] as $flag => $groups) {
            foreach ($major < 11 && $groups !== [] ? [implode(',', $groups)] : $groups as $value) {
                $arguments[] = "$flag=$value";
            }
        }

        // PHPUnit fails a run in which an option comes twice.
        $switches = array_intersect($arguments, ['--no-coverage', '--no-logging', '--no-output']);

        return [...$arguments, ...array_diff($job['args'] ?? [], $switches)];
    }
}
