<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Illuminate\Foundation\Application;
use PHPUnit\Framework\TestCase;
use Probe\Worker\Effects\ProcessState;
use Probe\Worker\Prepared\State;
use ReflectionClass;
use RuntimeException;

/**
 * Compares the whole process before and after a migration, to learn what it and the listeners of its events left there.
 * Each difference must be one that any migration makes, one that Residue or Bindings judges, or one that Leftovers can restore.
 */
final class Inventory
{
    /** Laravel's events that tell of something done beyond the models and the cache, such as a mail, a job or a line in the log. */
    private const OTHER_WORK = '/^Illuminate\\\\(?!Cache\\\\Events\\\\)/';

    /** The properties that are not compared. AppState looks into the drivers of these managers. */
    private const USUAL_PROPERTIES = '/^(Illuminate\\\\(Database\\\\(?!Eloquent)|Console\\\\|Config\\\\|Events\\\\Dispatcher::)|Symfony\\\\Component\\\\Console\\\\|Doctrine\\\\DBAL\\\\)'
        .'|^Illuminate\\\\(Cache\\\\(CacheManager::stores|ArrayStore::storage)|Auth\\\\AuthManager::guards|(Hashing\\\\Hash|Session\\\\Session)Manager::drivers)$/';

    private const USUAL_OF_CONTAINER = ['instances', 'resolved', 'bindings', 'aliases', 'abstractAliases', 'reboundCallbacks', 'loadedProviders', 'serviceProviders', 'deferredServices'];

    /** What is set by booting a model, running any command, changing a column before Laravel 11, and making a slug or a date. The output and the variables are compared apart. */
    private const USUAL_OF_PROCESS = '/^Illuminate\\\\Database\\\\Eloquent\\\\Model::\$(boot\w+|traitInitializers|globalScopes|resolved\w+|classAttributes|is[A-Z]\w+)$'
        .'|^(Laravel\\\\Prompts|Termwind|Doctrine\\\\(DBAL|Deprecations)|Symfony\\\\Component\\\\(Console|Process|String))\\\\|^voku\\\\helper\\\\ASCII::|^Mockery(::|_\d)|^Carbon\\\\\w+::\$(lastErrors|defaultInstance)$'
        .'|^the (output|variables|global \$_(ENV|SERVER))$/';

    /** What these remember are answers such as a word's plural. Another package's memory may hold rows that a later migration changed. */
    private const FRAMEWORK = '/^(Illuminate|Symfony|Carbon|Doctrine|Laravel\\\\SerializableClosure)\\\\/';

    private const CONSOLE_VARIABLES = ['LINES' => 0, 'COLUMNS' => 0, 'SHELL_VERBOSITY' => 0];

    /** Services that only the command uses. */
    private const OF_THE_COMMAND = '/^Illuminate\\\\(Database\\\\(Console|Migrations)\\\\|Support\\\\Composer$)/';

    /** Laravel's services that hold nothing, or only what AppState reads. */
    private const MADE_AGAIN = '/^Illuminate\\\\(Hashing\\\\\w+|Encryption\\\\Encrypter|Auth\\\\AuthManager|Session\\\\(SessionManager|(Encrypted)?Store)|Cookie\\\\CookieJar'
        .'|Cache\\\\(CacheManager|Repository)|Support\\\\DateFactory|Filesystem\\\\Filesystem|Database\\\\DatabaseTransactionsManager)$/';

    private readonly Sources $sources;

    private readonly ProcessState $before;

    /** @var array<string, mixed> */
    private readonly array $services;

    /** @var array<string, array<mixed>> */
    private readonly array $listeners;

    /** @var list<class-string> */
    private readonly array $models;

    /** @var list<array<mixed>> */
    private readonly array $variables;

    private readonly string $output;

    private readonly Bindings $bindings;

    /** @var array<mixed> */
    private readonly array $caches;

    private readonly bool $hadEmptyCaches;

    private readonly bool $hadVisitor;

    /** It is made just before the migration. */
    public function __construct(private readonly State $state, private readonly Application $app)
    {
        $this->sources = new Sources($state->setup->paths, $state->setup->vendorPrefix());
        $this->services = AppState::services($app);
        $this->listeners = Listeners::all(Fakes::laravelDispatcher($app));
        $this->models = AppState::bootedModels();
        $this->variables = self::variables();
        $this->output = self::output();
        $this->bindings = new Bindings($app);
        $this->caches = AppState::cacheContents($app);
        $this->hadEmptyCaches = AppState::hasEmptyCaches($app);
        $this->hadVisitor = AppState::hasVisitor($app);
        $this->before = new ProcessState($state->setup->vendorPrefix());
    }

    /** What the migration left in the array caches, or null if that cannot be kept. */
    public function ofCaches(Migration $migration, Repeatability $values): ?Leftovers
    {
        $packer = new Packer([], $this->before->has(...));
        try {
            return new Leftovers($this->cacheEntries($migration, $values, $packer), $packer->objects);
        } catch (RuntimeException) {
            return null;
        }
    }

    /**
     * All that the migration left.
     *
     * @throws RuntimeException with the reason, if some of it cannot be kept
     */
    public function ofApp(Migration $migration, Repeatability $values): Leftovers
    {
        $events = array_keys($migration->raised);
        $listeners = Listeners::hearing($this->listeners, $events);
        $obstacle = $this->obstacle($migration, $listeners);
        if ($obstacle !== null) {
            throw new RuntimeException($obstacle);
        }
        $changes = $this->changes($migration);
        $cache = new Packer([], $this->before->has(...));
        // Cache::increment() raises no event.
        $entries = $events === [] && $this->caches === AppState::cacheContents($this->app) ? null : $this->cacheEntries($migration, $values, $cache);

        $new = array_filter(array_diff_key(AppState::services($this->app), $this->services), static fn (mixed $service): bool => ! preg_match(self::OF_THE_COMMAND, get_debug_type($service)));
        $made = array_filter($new, static fn (mixed $service): bool => preg_match(self::MADE_AGAIN, get_debug_type($service)) === 1);
        $packer = new Packer(self::namesById($this->services + $made), fn (object $object): bool => $this->before->has($object) || $cache->has($object));
        $copied = [];
        foreach (array_diff_key($new, $made) as $name => $service) {
            $copied[$name] = self::pack($packer, $service, "the service $name");
        }
        $packer->pack(array_column($changes, 3));
        $asked = (new Bindings($this->app))->madeSince($this->bindings);
        $makers = [...array_keys($migration->steps + $migration->querying), ...$this->makersOf(array_keys($copied), $packer)];
        if (($copied !== [] || $changes !== []) && ! $values->vouchesFor($packer->values, $makers)) {
            throw new RuntimeException('a migration may leave the time, chance or a variable in the service '.implode(' or ', array_unique([...array_keys($copied), ...array_column($changes, 0)])));
        }

        return new Leftovers(
            $entries, $cache->objects, $copied, $packer->objects, array_keys($made), $changes,
            array_values(array_diff(AppState::bootedModels(), $this->models)), $events, Listeners::digest($listeners, $this->sources, $this->state->inputs),
            $asked, $this->bindings->digest($asked, $this->sources, $this->state->inputs),
        );
    }

    /** Whether it is a scalar, null, or an array of such values. */
    public static function isPlain(mixed $value): bool
    {
        return is_array($value) ? array_filter($value, static fn (mixed $entry): bool => ! self::isPlain($entry)) === [] : $value === null || is_scalar($value);
    }

    /**
     * A migration may ask for a service by a name that is not its class's.
     *
     * @param  list<string>  $services
     * @return list<string> the project's files that bind those, or declare the packed objects' classes
     */
    private function makersOf(array $services, Packer $packer): array
    {
        $declaring = array_map(static fn (array $object): string => (string) (new ReflectionClass($object[0]))->getFileName(), $packer->objects);

        return array_values(array_unique(array_filter([...array_filter(array_map($this->bindings->fileOf(...), $services)), ...$declaring], $this->sources->isOwn(...))));
    }

    /**
     * What the migration did that no comparison of objects would show.
     *
     * @param  list<mixed>  $listeners  those of its events
     */
    private function obstacle(Migration $migration, array $listeners): ?string
    {
        $otherWork = array_values(preg_grep(self::OTHER_WORK, array_keys($migration->raised)) ?: []);
        $services = self::namesById(AppState::services($this->app));
        $isOnlyInFacade = fn (object $root): bool => ! $this->before->has($root) && ! isset($services[spl_object_id($root)]) && ! preg_match(self::FRAMEWORK, $root::class) && ! $root instanceof ConfigSpy;
        $facade = array_key_first(array_filter(AppState::facadeRoots(), $isOnlyInFacade));

        return $migration->queriedInBoot ?? match (true) {
            $otherWork !== [] => $migration->raised[$otherWork[0]],
            // ProcessState does not look into a test.
            array_filter($listeners, static fn (mixed $listener): bool => Listeners::owner($listener) instanceof TestCase) !== [] => "a test listens for the migrations' events",
            $this->hadVisitor || AppState::hasVisitor($this->app) => 'a migration finds or leaves a user, a session or a cookie',
            $facade !== null => "a migration leaves an object in the facade of $facade",
            $this->variables !== self::variables() => 'a migration changes a variable',
            $this->output !== self::output() => 'a migration prints something',
            default => null,
        };
    }

    /** @return list<array{string, string, mixed, int}> with packed values */
    private function cacheEntries(Migration $migration, Repeatability $values, Packer $packer): array
    {
        $entries = AppState::cacheEntries($this->app);
        // Fewer entries than writes mean that some went to a cache of which the manager does not know.
        if (! $this->hadEmptyCaches || $entries === null || count($entries) < count($migration->cached)) {
            throw new RuntimeException('a migration meets a cache that is not an empty array cache');
        }
        $packed = [];
        foreach ($entries as [$store, $key, $value, $seconds]) {
            $packed[] = [$store, $key, self::pack($packer, $value, "the cache's $key"), $seconds];
        }
        if ($entries !== [] && ! $values->vouchesFor([...$packer->values, ...array_column($entries, 1)], array_keys($migration->caching ?: $migration->steps))) {
            throw new RuntimeException('a migration may leave the time, chance or a variable in the cache');
        }

        return $packed;
    }

    /** @return list<array{string, string, string, mixed}> the changes to plain values in services, as Leftovers has them. It throws at any other. */
    private function changes(Migration $migration): array
    {
        $after = new ProcessState($this->state->setup->vendorPrefix());
        $isMemo = static fn (string $class, string $property): bool => preg_match(self::FRAMEWORK, $class) && $after->isMemo($class, $property);
        foreach ($after->otherChanges($this->before, $isMemo) as $change) {
            if (! preg_match(self::USUAL_OF_PROCESS, $change)) {
                throw new RuntimeException("a migration changes $change");
            }
        }
        [$names, $recorders, $changes] = [self::namesById($this->services), $this->queryRecorders($migration), []];
        foreach ($after->changedProperties($this->before) as [$object, $property, $was, $is, $key]) {
            $isUsual = $object === $this->app ? in_array($property, self::USUAL_OF_CONTAINER, true) : preg_match(self::USUAL_PROPERTIES, $object::class."::$property");
            if ($isUsual || in_array($object, $recorders, true)) {
                continue;
            }
            $isSet = array_key_exists($key, get_mangled_object_vars($object));
            if (isset($names[spl_object_id($object)]) && $object !== $this->app && $isSet && self::isPlain($was) && self::isPlain($is)) {
                $changes[] = [$names[spl_object_id($object)], $key, Leftovers::hash($was), $is];
            } elseif (! $isMemo($object::class, $property)) {
                throw new RuntimeException('a migration changes '.get_debug_type($object)."::\$$property");
            }
        }

        return $changes;
    }

    /** @return list<object> the packages' objects that listen to the database's events, as they do for their debug pages */
    private function queryRecorders(Migration $migration): array
    {
        $events = array_values(preg_grep('/^Illuminate\\\\Database\\\\Events\\\\/', array_keys($migration->events)) ?: []);
        $owners = array_filter(array_map(Listeners::owner(...), Listeners::hearing($this->listeners, $events)));

        return array_values(array_filter($owners, fn (object $owner): bool => $this->sources->isPackage((string) (new ReflectionClass($owner))->getFileName())));
    }

    private static function pack(Packer $packer, mixed $value, string $place): mixed
    {
        try {
            return $packer->pack($value);
        } catch (RuntimeException $error) {
            throw new RuntimeException("a migration leaves a {$error->getMessage()} in $place");
        }
    }

    /**
     * @param  array<string, mixed>  $services
     * @return array<int, string>
     */
    private static function namesById(array $services): array
    {
        return array_flip(array_map(spl_object_id(...), array_filter($services, is_object(...))));
    }

    /** PHP tells of deprecated syntax as it compiles a class, which it does once in a process, for whoever needs the class first. */
    private static function output(): string
    {
        return (string) preg_replace('/\nDeprecated: \S+\(\): (Implicitly marking|Optional) parameter .*\n/', '', (string) ob_get_contents());
    }

    /** @return list<array<mixed>> */
    private static function variables(): array
    {
        return array_map(static fn (array $variables): array => array_diff_key($variables, self::CONSOLE_VARIABLES), [getenv(), $_ENV, $_SERVER]);
    }
}
