<?php

declare(strict_types=1);

namespace Probe\Worker\Suite;

use Probe\Worker\Protocol\Framework;

/** The test framework's command line, in the spelling of the installed PHPUnit. */
final class Arguments
{
    /** @return list<string> */
    public static function build(Framework $framework, Paths $paths, string $scratch, int $major): array
    {
        // Reports and caches that the configuration names would be written by every fork at once.
        $arguments = [
            '--configuration', $paths->absolute($framework->configuration),
            '--no-coverage', '--no-logging', '--colors=never',
            '--log-junit', "$scratch/junit.xml",
            ...($major < 10 ? ['--do-not-cache-result'] : ['--no-output', '--cache-directory', "$scratch/phpunit"]),
        ];
        if ($framework->filter !== null) {
            $arguments[] = '--filter='.$framework->filter;
        }
        if ($framework->testsuites !== []) {
            $arguments[] = '--testsuite='.implode(',', $framework->testsuites);
        }
        foreach (['--group' => $framework->groups, '--exclude-group' => $framework->excludeGroups] as $flag => $groups) {
            foreach ($major < 11 && $groups !== [] ? [implode(',', $groups)] : $groups as $value) {
                $arguments[] = "$flag=$value";
            }
        }

        // PHPUnit fails a run in which an option comes twice.
        $switches = array_intersect($arguments, ['--no-coverage', '--no-logging', '--no-output']);

        return [...$arguments, ...array_diff($framework->arguments, $switches)];
    }
}
