<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Illuminate\Container\Container;
use Illuminate\Database\Connection;
use Illuminate\Database\Eloquent\Factories\Factory;
use Illuminate\Database\Eloquent\Model;
use PDO;
use Probe\Worker\Effects\Statics;
use Probe\Worker\Record\FileStream;
use ReflectionClass;
use ReflectionProperty;

/** What a migration could leave in the process for a test to find, apart from the config, the Bindings and what models do as they boot. */
final class Residue
{
    /** The static properties in which Eloquent keeps a setting, as for Model::reguard(). Its others only remember answers. */
    private const ELOQUENT_SETTINGS = '/^Illuminate\\\\Database\\\\Eloquent\\\\[\w\\\\]+::\$(unguarded|dispatcher|modelsShould\w+|\w+ViolationCallback'
        .'|isBroadcasting|snakeAttributes|encrypter|morphMap|requireMorphMap|relationResolvers|macros)$/';

    /** @var array<string, ReflectionProperty> */
    private array $statics = [];

    /** How many of all static properties have been looked at. Their list only grows, at its end. */
    private int $staticsSeen = 0;

    /** @var list<mixed> the listeners, the global scopes and the booted models, as last seen */
    private array $hooks = [];

    /** How often those have changed while no model was booting. */
    private int $hookChanges = 0;

    /** How many models are booting, one inside another. */
    private int $booting = 0;

    public function __construct(private readonly Container $app, private readonly Connection $connection, private readonly Sources $sources) {}

    /** @return list<mixed> equal to an earlier answer if nothing has been left since */
    public function now(): array
    {
        $this->countHookChange();

        return [Statics::changed($this->statics()), self::globals(), $this->hookChanges, $this->settings()];
    }

    /** @return array<string, mixed> the part that changes how any later code behaves, by what to call each */
    public function modes(): array
    {
        return [
            ...array_filter(Statics::changed($this->statics()), fn (mixed $value, string $name): bool => ! $this->isCachedPassword($name, $value), ARRAY_FILTER_USE_BOTH),
            // Any console command sets variables of the environment.
            'a global variable' => array_diff_key(self::globals(), ['_ENV' => 0, '_SERVER' => 0]),
            ...$this->settings(),
        ];
    }

    /** It grows whenever code other than a model's boot changes the listeners or the global scopes, up to the last call of now(). */
    public function hookVersion(): int
    {
        return $this->hookChanges;
    }

    public function isBooting(): bool
    {
        return $this->booting > 0;
    }

    /** A model adds listeners and scopes as it boots. It would do so for a test too, so those do not count. An event may be heard twice. */
    public function hear(string $event): void
    {
        if (str_starts_with($event, 'eloquent.booting: ')) {
            if ($this->booting === 0) {
                $this->countHookChange(substr($event, strlen('eloquent.booting: ')));
            }
            $this->booting++;
        } elseif (str_starts_with($event, 'eloquent.booted: ')) {
            $this->booting--;
            if ($this->booting === 0) {
                $this->hooks = $this->presentHooks();
            }
        }
    }

    /** @param string $starting a model whose boot has just begun, which some versions of Laravel count as booted already */
    private function countHookChange(string $starting = ''): void
    {
        $hooks = $this->presentHooks($starting);
        $this->hookChanges += (int) ($hooks !== $this->hooks);
        $this->hooks = $hooks;
    }

    /** Laravel's own factory has `static::$password ??= Hash::make('password')`, which a test would fill in the same way. */
    private function isCachedPassword(string $name, mixed $value): bool
    {
        $property = $this->statics[$name];
        $class = $property->getDeclaringClass();
        if (! is_string($value) || password_get_info($value)['algo'] === null || $property->isPublic() || ! $class->isSubclassOf(Factory::class)) {
            return false;
        }
        $code = FileStream::unseen(fn (): string => $this->sources->code((string) $class->getFileName()));
        preg_match_all('/::\$'.$property->name.'\s*(\?\?=|=(?![=>]))/', $code, $assignments);

        return array_unique($assignments[1]) === ['??='];
    }

    /** @return array<string, mixed> */
    private function settings(): array
    {
        $pdo = $this->connection->getRawPdo();

        return [
            'the clock' => Fakes::clock(),
            'the time zone' => date_default_timezone_get(),
            'the open transactions' => [$this->connection->transactionLevel(), $pdo instanceof PDO && $pdo->inTransaction()],
        ];
    }

    /** @return array<mixed> their present values, and no references */
    private static function globals(): array
    {
        return array_map(static fn (mixed $value): mixed => $value, $GLOBALS);
    }

    /**
     * A model that boots unheard has no dispatcher, and is left without its listeners. So the booted models count too.
     *
     * @return list<mixed>
     */
    private function presentHooks(string $starting = ''): array
    {
        $model = new ReflectionClass(Model::class);

        return [
            (fn (): array => array_intersect_key(get_object_vars($this), ['listeners' => 0, 'wildcards' => 0]))->call(Fakes::dispatcher($this->app)),
            $model->getStaticPropertyValue('globalScopes'),
            array_diff_key($model->getStaticPropertyValue('booted'), [$starting => true]),
        ];
    }

    /** @return array<string, ReflectionProperty> those of the project's loaded classes, and Eloquent's settings */
    private function statics(): array
    {
        $new = array_slice(Statics::all(), $this->staticsSeen);
        $this->staticsSeen += count($new);
        $counts = fn (ReflectionProperty $property, string $name): bool => preg_match(self::ELOQUENT_SETTINGS, $name) === 1
            || $this->sources->isOwn((string) $property->getDeclaringClass()->getFileName());

        return $this->statics += array_filter($new, $counts, ARRAY_FILTER_USE_BOTH);
    }
}
