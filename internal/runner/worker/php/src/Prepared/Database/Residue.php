<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Illuminate\Container\Container;
use Illuminate\Database\Connection;
use Illuminate\Database\Eloquent\Model;
use PDO;
use Probe\Worker\Effects\Statics;
use ReflectionClass;
use ReflectionProperty;

/** What a migration could leave in the process for a test to find, apart from the config and from what models do as they boot. */
final class Residue
{
    /** The static properties in which Eloquent keeps a setting, as for Model::reguard(). Its others only remember answers. */
    private const ELOQUENT_SETTINGS = '/^Illuminate\\\\Database\\\\Eloquent\\\\[\w\\\\]+::\$(unguarded|dispatcher|modelsShould\w+|\w+ViolationCallback'
        .'|isBroadcasting|snakeAttributes|encrypter|morphMap|requireMorphMap|relationResolvers|macros)$/';

    /** Older versions of Laravel lack some of these. */
    private const STRICTNESS = ['modelsShouldPreventLazyLoading', 'modelsShouldPreventSilentlyDiscardingAttributes', 'modelsShouldPreventAccessingMissingAttributes'];

    /** @var array<string, ReflectionProperty> */
    private array $statics = [];

    /** How many of all static properties have been looked at. Their list only grows, at its end. */
    private int $staticsSeen = 0;

    /** @var list<mixed> the listeners and the global scopes, as last seen */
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

        return [
            Statics::changed($this->statics()),
            array_map(static fn (mixed $value): mixed => $value, $GLOBALS),
            (fn (): array => [array_keys($this->bindings), array_keys(array_diff_key($this->instances, $this->bindings))])->call($this->app),
            $this->hookChanges,
            $this->modes(),
        ];
    }

    /** @return array<string, mixed> the part that changes how any later code behaves, by what to call each */
    public function modes(): array
    {
        $pdo = $this->connection->getRawPdo();
        $model = new ReflectionClass(Model::class);

        return [
            'the guarding of models' => Model::isUnguarded(),
            "the models' event dispatcher" => Model::getEventDispatcher(),
            "the models' strictness" => array_map(static fn (string $name): mixed => $model->getStaticPropertyValue($name, false), self::STRICTNESS),
            'the clock' => Fakes::clock(),
            'the time zone' => date_default_timezone_get(),
            'the open transactions' => [$this->connection->transactionLevel(), $pdo instanceof PDO && $pdo->inTransaction()],
        ];
    }

    /** A model adds listeners and scopes as it boots. It would do so for a test too, so those do not count. */
    public function hear(string $event): void
    {
        if (str_starts_with($event, 'eloquent.booting: ')) {
            if ($this->booting === 0) {
                $this->countHookChange();
            }
            $this->booting++;
        } elseif (str_starts_with($event, 'eloquent.booted: ')) {
            $this->booting--;
            if ($this->booting === 0) {
                $this->hooks = $this->presentHooks();
            }
        }
    }

    private function countHookChange(): void
    {
        $hooks = $this->presentHooks();
        $this->hookChanges += (int) ($hooks !== $this->hooks);
        $this->hooks = $hooks;
    }

    /** @return list<mixed> */
    private function presentHooks(): array
    {
        return [
            (fn (): array => get_object_vars($this)['listeners'])->call(Fakes::dispatcher($this->app)),
            (new ReflectionClass(Model::class))->getStaticPropertyValue('globalScopes'),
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
