<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Illuminate\Foundation\Application;
use Probe\Worker\Prepared\State;
use Probe\Worker\Process\Environment;
use Probe\Worker\Record\ObservedInputs;
use ReflectionClass;

/** What one migration read, and so the inputs of its image. */
final class Reads
{
    /** Laravel's files that shape a schema. They may have been loaded before the migration, unseen. */
    private const SCHEMA_CODE = '#/Database/(Schema|Migrations|Query|Console/(Migrations|Seeds))/|Provider\.php$#';

    /** @var list<string> the migrations and schema dumps, whether they ran or not */
    public readonly array $listed;

    /** @var list<string> the source that ran or may have run, with the providers, which can give it macros, listeners and services */
    public readonly array $code;

    /** @var array<string, array<string, mixed>> by kind, with each input's name as a key: see Surroundings */
    public readonly array $inputs;

    public function __construct(State $state, Application $app, Request $request, Surroundings $before, Migration $migration, private readonly Sources $sources)
    {
        $paths = $request->paths($app);
        $this->listed = array_merge(...array_map(static fn (string $path): array => is_file($path) ? [$path] : $state->inputs->listing($path), $paths));
        $events = array_fill_keys(preg_grep('/^eloquent\./', array_keys($migration->events), PREG_GREP_INVERT) ?: [], true);

        $ran = [...array_keys($migration->steps + $migration->querying), ...array_filter($migration->watch->included, $sources->isOwn(...))];
        // A class may be named only by the config, by a model's event, or as a listener.
        $names = [array_map($before->setting(...), array_keys($migration->keys)), array_keys($migration->events), array_map($before->namedListeners(...), array_keys($events))];
        $providers = $this->ownFiles(array_keys($app->getLoadedProviders()));
        $source = $sources->withWhatTheyName([...$ran, ...$sources->scriptsNamedBy(array_keys($migration->steps + $migration->querying)), $app->bootstrapPath('app.php'), ...$providers], (string) json_encode($names, JSON_PARTIAL_OUTPUT_ON_ERROR));
        $unnamed = $sources->classesThatMayHaveRun($migration->watch, $ran, $state->markers);
        $this->code = array_values(array_unique([...array_filter($source, is_file(...)), ...$unnamed, ...$this->listed]));

        // A service may have copied a setting as the app booted, so all that the config is made from counts.
        $configFiles = $state->inputs->listing($app->configPath());
        $setUp = [...$configFiles, ...$this->testCaseFiles($request)];
        $words = $sources->words([...$source, ...$setUp]);
        // A test case more often sets a variable than reads it, and may give each process a value of its own.
        $variables = preg_grep('/^[A-Z][A-Z0-9_]+$/', array_keys($sources->words([...$source, ...$configFiles]))) ?: [];
        $globals = array_flip($variables) + $migration->variables
            + array_filter($before->constants, static fn (string $name): bool => isset($words[class_basename($name)]), ARRAY_FILTER_USE_KEY);

        $this->inputs = $this->onDisk($migration, [...$this->code, ...$setUp]) + [
            'trees' => array_flip([...$paths, $app->configPath()]),
            'config' => $migration->keys,
            'globals' => array_diff_key($globals, Environment::PER_PROCESS),
            'listeners' => $events,
        ];
    }

    /**
     * @param  list<string>  $files  those that are known to be inputs
     * @return array<string, array<string, mixed>>
     */
    private function onDisk(Migration $migration, array $files): array
    {
        $inputs = ['files' => array_flip($files), 'packages' => [], 'paths' => [], 'folders' => []];
        $changed = Migration::changed($migration->watch);
        $loaded = [...$migration->watch->included, ...(preg_grep(self::SCHEMA_CODE, array_filter(get_included_files(), $this->sources->isPackage(...))) ?: [])];
        foreach ([...$migration->watch->touched, ...array_map(static fn (string $file): array => [$file, ObservedInputs::LOADED], $loaded)] as [$path, $level]) {
            // What the migration wrote is its output.
            if ($this->sources->isProbe($path) || in_array($path, $changed, true) || ($level === ObservedInputs::LISTED && in_array($path, array_map(dirname(...), $changed), true))) {
                continue;
            }
            $inputs[match (true) {
                $level === ObservedInputs::LISTED => 'folders',
                ! is_file($path) => 'paths',
                $this->sources->isPackage((string) realpath($path)) => 'packages',
                default => 'files',
            }][$path] = true;
        }

        return $inputs;
    }

    /** @return list<string> the files of the test's parents and traits, which set the app up */
    private function testCaseFiles(Request $request): array
    {
        return $request->testCase === null ? [] : $this->ownFiles([...class_parents($request->testCase), ...class_uses_recursive($request->testCase)]);
    }

    /**
     * @param  array<string>  $classes
     * @return list<string>
     */
    private function ownFiles(array $classes): array
    {
        $declared = array_filter($classes, static fn (string $class): bool => class_exists($class, false) || trait_exists($class, false));
        $files = array_map(static fn (string $class): string => (string) (new ReflectionClass($class))->getFileName(), $declared);

        return array_values(array_filter($files, $this->sources->isOwn(...)));
    }
}
