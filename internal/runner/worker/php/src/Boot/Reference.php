<?php

declare(strict_types=1);

namespace Probe\Worker\Boot;

use Closure;
use Illuminate\Contracts\Console\Kernel;
use Probe\Worker\Effects\Conduct;
use Probe\Worker\Effects\Observer;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Laravel\ConfinedBoot;
use Probe\Worker\Prepared\State;
use Probe\Worker\Protocol\BootJob;
use Probe\Worker\Protocol\Channel;
use Probe\Worker\Record\FileStream;
use Probe\Worker\Record\Recorder;
use Probe\Worker\Suite\Loader;
use Probe\Worker\Tables\ReferenceMigration;
use ReflectionClass;
use ReflectionException;
use ReflectionFunction;
use Throwable;

/** The boot job: boots the app in one of the ways that tests do, and says what that produced and which files it may stand for. */
final class Reference
{
    /** @var list<string> the output of the boot, and the warnings of its config and routes files, which a test may mind */
    private array $bootOutput = [];

    /** @var list<Conduct> */
    private array $conducts = [];

    /** @var array<string, true> the folders of config and routes files */
    private array $folders = [];

    private readonly Fingerprint $fingerprint;

    private readonly ConfinedBoot $confined;

    private readonly ?ReferenceMigration $migration;

    public function __construct(Hooks $hooks, private readonly BootJob $job, private readonly Recorder $recorder, private readonly State $state)
    {
        $this->fingerprint = $state->fingerprint;
        $this->confined = new ConfinedBoot($hooks, $state->slot, $state->databases);
        $this->migration = $job->migration === null ? null : new ReferenceMigration($hooks, $state, $this->confined);
        $hooks->around('Illuminate\Foundation\Bootstrap\HandleExceptions', 'handleError', function (Closure $original, array $arguments): mixed {
            $this->hear(...array_slice($arguments, 0, 3));

            return $original(...$arguments);
        }, required: false);
        new ConfigFiles($hooks, function (string $file, Closure $require): array {
            $this->keepFromOpcache(dirname($file));

            return $this->observe('config', $file, fn (): array => $this->noteVariables($file, $require));
        });
        new RouteSteps($hooks, $this->fingerprint, function (string $file, Closure $run, object $router, ?ReflectionFunction $closure): void {
            $this->keepFromOpcache($closure === null ? dirname($file) : "{$this->fingerprint->root}/routes");
            $this->observe('routes', $file, function () use ($closure, $file, $run): void {
                $this->noteVariables($closure === null ? $file : '', $run);
            });
            // The rest of the closure's file was not watched.
            if ($closure !== null) {
                array_shift($this->conducts[count($this->conducts) - 1]->scripts);
            }
        });
    }

    public function answer(Loader $loader, Channel $channel): void
    {
        $loader->beforeLoading[] = function () use ($channel): never {
            $channel->answer((object) $this->describe());
            exit(0);
        };
    }

    /** @return array<string, mixed> */
    private function describe(): array
    {
        $outputs = $this->recorder->outputs;
        if ($outputs === null) {
            return [];
        }
        $before = count(get_included_files());
        set_error_handler($this->hear(...));
        // As it fills opcache, PHP may print a deprecation in place of telling the handler.
        ini_set('display_errors', '0');
        ob_start();
        try {
            $this->confined->run(fn (): null => $this->boot($this->job->way));
        } catch (Throwable $error) {
            return $this->refusal() ?? ['failure' => $error->getMessage() ?: $error::class];
        } finally {
            $this->bootOutput[] = (string) ob_get_clean();
        }
        // An app that caught the refusal has not booted as it does for a test.
        $refusal = $this->refusal();
        if ($refusal !== null) {
            return $refusal;
        }
        $snapshot = $outputs->snapshot;
        if ($snapshot === null) {
            return ['failure' => 'it has its own way to load its configuration'];
        }
        if ($this->migration !== null && $this->job->migration !== null) {
            return self::migrate($this->migration, $this->job->migration['command'], $this->job->migration['options']);
        }

        $steps = array_filter(array_column($this->conducts, 'scripts'));
        $effects = [];
        foreach ($this->conducts as $conduct) {
            $effects += $conduct->effect === null ? [] : array_fill_keys($conduct->scripts, $conduct->effect);
        }
        $own = array_filter(array_slice(get_included_files(), $before), $this->fingerprint->isOwn(...));
        $hidden = array_diff(array_intersect($own, array_merge(...$steps)), array_keys($effects));
        $scripts = array_filter(array_diff($own, $hidden), fn (string $file): bool => ! $this->fingerprint->source($file)->onlyDeclares());
        $keys = $this->job->keys;

        return [
            'hidden' => [...$hidden, ...$snapshot->providers], 'config_folder' => app()->configPath(), 'scripts' => array_values($scripts),
            'steps' => (object) array_combine(array_column($steps, 0), $steps),
            'effects' => array_values(array_unique(array_intersect_key($effects, array_flip($own)))),
            'noise' => $this->fingerprint->of([array_values(array_unique($this->bootOutput)), $snapshot->routes->broken()]),
            'answers' => (object) array_combine($keys, array_map($snapshot->answer(...), $keys)),
            'deferred' => $outputs->deferral->found,
        ];
    }

    /**
     * @param  array<string, mixed>  $options
     * @return array<string, mixed>
     */
    private static function migrate(ReferenceMigration $migration, string $command, array $options): array
    {
        try {
            return ['migrated' => $migration->run($command, $options)];
        } catch (Throwable $error) {
            return ['failure' => $error->getMessage() ?: $error::class];
        }
    }

    /** @return array{failure: string}|null */
    private function refusal(): ?array
    {
        $attempt = $this->confined->policy->refused;

        return $attempt === null ? null : ['failure' => "it tries to $attempt->action, which Probe allows only in a test"];
    }

    /** @param string $way "Class in file" for that test case's createApplication(), or '' for Laravel's own */
    private function boot(string $way): void
    {
        $root = $this->fingerprint->root;
        if ($way === '') {
            self::load("$root/bootstrap/app.php")->make(Kernel::class)->bootstrap();

            return;
        }
        [$name, $file] = explode(' in ', $way, 2);
        // A way is read from the records, so only a file of the project's is trusted to declare it.
        if (! class_exists($name) && $this->fingerprint->isOwn((string) realpath("$root/$file"))) {
            self::load("$root/$file");
        }
        $class = new ReflectionClass(class_exists($name) ? $name : throw new ReflectionException("Class \"$name\" does not exist"));
        $testCase = $class->isAbstract() ? eval("return new class('boot') extends \\$class->name {};") : $class->newInstance('boot');
        $class->getMethod('createApplication')->invoke($testCase);
    }

    /** Requires the file that it is given. It has no parameter, which the file would see. */
    private static function load(): mixed
    {
        return require func_get_arg(0);
    }

    /**
     * @template T
     *
     * @param  'config'|'routes'  $kind
     * @param  Closure(): T  $run
     * @return T
     */
    private function observe(string $kind, string $file, Closure $run): mixed
    {
        [$result, $this->conducts[]] = (new Observer($this->fingerprint, $this->state->slot))->observe($kind, $file, $run);

        return $result;
    }

    /**
     * @template T
     *
     * @param  Closure(): T  $run
     * @return T
     */
    private function noteVariables(string $file, Closure $run): mixed
    {
        return $this->recorder->outputs === null ? $run() : $this->recorder->outputs->dotenv->step($file, $run);
    }

    /** Whether the compiler's warnings are heard must not depend on what opcache holds. */
    private function keepFromOpcache(string $folder): void
    {
        $folder = (string) realpath($folder);
        if (! isset($this->folders[$folder]) && $this->fingerprint->isOwn($folder)) {
            $this->folders[$folder] = true;
            FileStream::watchIncludes($this->state->inputs->listing($folder));
        }
    }

    /** A test depends on every other file that a boot loads, and on all that such a file reads. */
    private function hear(int $level, string $message, string $file = ''): bool
    {
        $fromStep = array_filter(array_keys($this->folders), static fn (string $folder): bool => str_starts_with($file, "$folder/")) !== [];
        if (error_reporting() & $level && ($fromStep || ($this->recorder->observed->bootOnly && $level !== E_DEPRECATED))) {
            $this->bootOutput[] = $message;
        }

        return true;
    }
}
