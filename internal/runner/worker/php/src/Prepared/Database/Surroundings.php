<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Closure;
use Illuminate\Database\Schema\Blueprint;
use Illuminate\Database\Schema\Builder as SchemaBuilder;
use Illuminate\Foundation\Application;
use Illuminate\Support\Arr;
use LogicException;
use PDO;
use Probe\Worker\Prepared\State;
use ReflectionClass;
use ReflectionFunction;
use ReflectionMethod;

/** All that a migration could read, as it is just before one. It names images, and gives the values of their inputs. */
final class Surroundings
{
    /** The id of the call, or '' for a job that is part of none. */
    public readonly string $call;

    /** The time at which the test has set the clock, or '' for the real one. */
    public readonly string $clock;

    /** @var list<string> the services that the test has faked or mocked */
    public readonly array $fakes;

    /** @var array<string, mixed> */
    public readonly array $config;

    /** @var array<string, mixed> the project's own */
    public readonly array $constants;

    /** Whether this call has made an image under other settings. A new one then takes a second name, so that one odd test does not cost the others theirs. */
    public bool $isSecond = false;

    /** @var list<array<mixed>> */
    private readonly array $variables;

    /** @var array<string, array<mixed>> by event */
    private readonly array $listeners;

    /** A hash of what every migration depends on, whatever it does. */
    private readonly string $basis;

    public function __construct(private readonly State $state, Application $app, Request $request)
    {
        $this->call = $state->setup->call ?? '';
        $this->clock = Fakes::clock();
        $this->fakes = Fakes::services($app);
        $this->config = $app['config']->all();
        $this->constants = get_defined_constants(true)['user'] ?? [];
        $this->variables = [$_SERVER, $_ENV, getenv()];
        $this->listeners = (fn (): array => $this->listeners)->call(Fakes::laravelDispatcher($app));

        $connection = $app['db']->connection();
        $this->basis = $this->hash([
            $request->command, $request->options, $request->paths($app), $this->preparation($request), $this->schemaSettings(), $app['env'],
            $connection->getConfig(), Migration::table($connection), $connection->getPdo()->getAttribute(PDO::ATTR_SERVER_VERSION),
            $state->setup->packages, $state->slot->build, PHP_VERSION,
        ]);
    }

    /**
     * @param  bool  $ofSlot  whether only this slot may use the image
     * @param  bool  $ofFakes  whether only tests with the same fakes, and a set clock if this one has, may use it
     */
    public function name(bool $ofSlot, bool $ofFakes): string
    {
        return $this->nameOf($ofSlot, $ofFakes, $this->isSecond);
    }

    /** @return array<string> each name under which an image for this migration may be stored */
    public function names(): array
    {
        $names = [];
        foreach ([[false, true], [true, true], [false, false], [true, false]] as [$ofSlot, $ofFakes]) {
            array_push($names, $this->nameOf($ofSlot, $ofFakes, isSecond: false), $this->nameOf($ofSlot, $ofFakes, isSecond: true));
        }

        return array_unique($names);
    }

    /**
     * @param  array<string, array<string, mixed>>  $inputs  by kind, with each input's name as a key
     * @return array<string, array<string, mixed>> the same inputs, with their present values
     */
    public function values(array $inputs): array
    {
        clearstatcache();
        foreach ($inputs as $kind => $named) {
            foreach (array_keys($named) as $name) {
                $inputs[$kind][$name] = $this->value($kind, "$name");
            }
        }

        return $inputs;
    }

    public function setting(string $key): mixed
    {
        return $key === ConfigSpy::ALL ? $this->config : Arr::get($this->config, $key);
    }

    /** @return list<mixed> */
    public function variable(string $name): array
    {
        return array_map(static fn (array $variables): mixed => $variables[$name] ?? null, $this->variables);
    }

    /** @return list<mixed> the listeners that are given by name, as discovered ones are */
    public function namedListeners(string $event): array
    {
        $listeners = array_map(Listeners::unwrapped(...), $this->listeners[$event] ?? []);

        return array_values(array_filter($listeners, static fn (mixed $listener): bool => is_string(is_array($listener) ? $listener[0] : $listener)));
    }

    private function nameOf(bool $ofSlot, bool $ofFakes, bool $isSecond): string
    {
        $hash = $this->hash([$this->basis, $ofFakes ? $this->fakes : [], $ofFakes && $this->clock !== '', $isSecond]);

        return $ofSlot ? 'database-slot-'.$this->state->databases->token."-$hash" : "database-v2-$hash";
    }

    private function value(string $kind, string $name): mixed
    {
        return match ($kind) {
            'files' => $this->state->inputs->file($name),
            // Packages' files are many, and are known by their ctime.
            'packages' => is_file($name) ? [filectime($name), filesize($name)] : [],
            'paths' => is_dir($name) ? 'folder' : file_exists($name),
            'folders' => $this->hash(is_dir($name) ? @scandir($name) : null),
            'trees' => $this->hash($this->state->inputs->listing($name)),
            'config' => $this->hash($this->setting($name)),
            'globals' => $this->hash([$this->variable($name), $this->constants[$name] ?? null]),
            'listeners' => $this->hash($this->namedListeners($name)),
            default => throw new LogicException("an image has no input of the kind $kind"),
        };
    }

    /** It leaves out what only tells slots apart. */
    private function hash(mixed $value): string
    {
        $text = (string) json_encode($value, JSON_PARTIAL_OUTPUT_ON_ERROR | JSON_UNESCAPED_SLASHES | JSON_INVALID_UTF8_SUBSTITUTE);
        // Laravel puts TEST_TOKEN into the cache's prefix, the compiled views' folder and the fake disks' roots.
        $text = (string) preg_replace('#(?<=[_/"]test_)'.(int) getenv('TEST_TOKEN').'(?=[_/"])#', '', $text);

        return hash('xxh128', str_replace([$this->state->slot->folder, $this->state->databases->token], '', $text));
    }

    /** A test that always migrates for itself may shape its rows in this hook. */
    private function preparation(Request $request): string
    {
        if (! $request->alwaysReal || $request->testCase === null || ! method_exists($request->testCase, 'beforeRefreshingDatabase')) {
            return '';
        }
        $file = (string) (new ReflectionMethod($request->testCase, 'beforeRefreshingDatabase'))->getFileName();

        return str_contains($file, '/Foundation/Testing/') ? '' : $this->state->inputs->file($file);
    }

    /** @return list<array<string, mixed>> the schema builder's defaults and macros, which a test may set */
    private function schemaSettings(): array
    {
        $settings = [(new ReflectionClass(SchemaBuilder::class))->getStaticProperties(), (new ReflectionClass(Blueprint::class))->getStaticProperties()];
        array_walk_recursive($settings, function (mixed &$value): void {
            if ($value instanceof Closure) {
                $function = new ReflectionFunction($value);
                $value = $this->state->inputs->file((string) $function->getFileName()).$function->getStartLine();
            } elseif (is_object($value)) {
                $value = $value::class;
            }
        });

        return $settings;
    }
}
