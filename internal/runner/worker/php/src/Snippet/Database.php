<?php

declare(strict_types=1);

namespace Probe\Worker\Snippet;

use Closure;
use Illuminate\Contracts\Config\Repository;
use Illuminate\Contracts\Console\Kernel;
use Illuminate\Database\Connection;
use Illuminate\Foundation\Application;
use Illuminate\Support\ConfigurationUrlParser;
use PDO;
use Probe\Worker\Confine\Places;
use Probe\Worker\Confine\Policy;
use Probe\Worker\Prepared\State;
use Probe\Worker\Process\Environment;
use Probe\Worker\Suite\Paths;
use Throwable;

/** Chooses the snippets' default connection, and migrates it. No migration reaches a database of the app's own. */
final class Database
{
    public const MEMORY = 'sqlite_memory';

    public const TEST = 'test';

    public const HOST = 'host';

    /** The name of the default connection under MEMORY. */
    public const CONNECTION = 'probe';

    private const IN_MEMORY = ['driver' => 'sqlite', 'url' => null, 'database' => ':memory:'];

    public function __construct(private readonly string $mode, private readonly State $state, private readonly Policy $policy) {}

    public static function isInMemory(Connection $connection): bool
    {
        return $connection->getDriverName() === 'sqlite' && $connection->getDatabaseName() === ':memory:';
    }

    /** Whether the connection leads to a database of the kind that snippets were told to run on. */
    public function isChosen(Connection $connection): bool
    {
        return $this->mode === self::HOST || $this->isStandIn($connection);
    }

    /** Whether the connection leads to no database of the app's own. */
    public function isStandIn(Connection $connection): bool
    {
        return self::isInMemory($connection) || $this->state->databases->owns($connection->getDatabaseName());
    }

    public function configure(Repository $config): void
    {
        $connections = array_map(self::unshared(...), (array) $config->get('database.connections'));
        $default = $this->mode === self::MEMORY ? self::CONNECTION : $config->get('database.default');
        if ($this->mode === self::MEMORY) {
            if (! extension_loaded('pdo_sqlite')) {
                throw new Refusal('config', 'This PHP has no pdo_sqlite. Install it, or set `database` to test or host.');
            }
            $connections[$default] = self::IN_MEMORY + ['prefix' => '', 'foreign_key_constraints' => true];
        } elseif ($this->mode === self::TEST && (self::parse($connections[$default] ?? [])['driver'] ?? null) === 'sqlite') {
            $connections[$default] = self::IN_MEMORY + array_diff_key($connections[$default], ['read' => 0, 'write' => 0]);
        }
        $config->set(['database.default' => $default, 'database.connections' => $connections]);
    }

    /** @return string|null why the migrations stopped, if they did */
    public function prepare(Application $app, bool $migrate): ?string
    {
        if ($this->mode === self::HOST) {
            return null;
        }
        $own = $app['db']->connection();
        if (! $this->isChosen($own)) {
            throw new Refusal('config', 'The tests\' default connection is not one that a slot gets its own database on. Set `database` to sqlite_memory or host.');
        }
        // A database that cannot be reached is no fault of the migrations.
        $own->getPdo();

        return $migrate ? $this->amongStandIns($app, $own, fn (): ?string => $this->migrate($app, self::isInMemory($own) ? 'migrate' : 'migrate:fresh')) : null;
    }

    private function migrate(Application $app, string $command): ?string
    {
        $artisan = $app[Kernel::class];
        try {
            $run = static fn (): int => $artisan->call($command, ['--force' => true]);
            $code = $this->state->database->migrate(fn (): int => $this->policy->around($app['filesystem'], $run), $command);

            return $code === 0 ? null : (trim($artisan->output()) ?: "$command ended with code $code");
        } catch (Throwable $error) {
            return self::placeOf($error, $app).$error->getMessage();
        }
    }

    /** "path:line: " of the migration that the error came from, or '' if it came from none. */
    private static function placeOf(Throwable $error, Application $app): string
    {
        $folders = array_values(array_filter(array_map(realpath(...), [$app->databasePath('migrations'), ...$app['migrator']->paths()])));
        foreach ([['file' => $error->getFile(), 'line' => $error->getLine()], ...$error->getTrace()] as $frame) {
            if (Places::isUnder($frame['file'] ?? '', $folders)) {
                return (new Paths($app->basePath()))->relative($frame['file']).":{$frame['line']}: ";
            }
        }

        return '';
    }

    /**
     * A migration may name any connection, so each that is not the slot's leads to memory meanwhile.
     * Under MEMORY the default is called sqlite, as in most apps' tests, since migrations and schema dumps go by that name.
     */
    private function amongStandIns(Application $app, Connection $own, Closure $work): ?string
    {
        [$manager, $config, $variable] = [$app['db'], $app['config'], getenv('DB_CONNECTION')];
        $before = ['database.default' => $own->getName(), 'database.connections' => $settings = $config->get('database.connections')];
        $default = $this->mode === self::MEMORY ? 'sqlite' : (string) $own->getName();
        $foreign = array_filter($settings, fn (mixed $connection): bool => ! $this->state->databases->owns($connection['database'] ?? null));
        $standIns = array_fill_keys([...array_keys($foreign), ...(self::isInMemory($own) ? [$default] : [])], self::isInMemory($own) ? $settings[$own->getName()] : self::IN_MEMORY);

        $swap = Closure::bind(static fn (array $connections): array => [$manager->connections, $manager->connections = $connections][0], null, $manager);
        $connections = $swap([]);
        $config->set(['database.default' => $default, 'database.connections' => $standIns + $settings]);
        if ($this->mode === self::MEMORY) {
            Environment::set('DB_CONNECTION', $default);
        }
        $main = $manager->connection();
        foreach (self::isInMemory($own) ? array_diff(array_keys($standIns), [$default]) : [] as $name) {
            $manager->connection($name)->setPdo(static fn (): PDO => $main->getPdo());
        }
        try {
            return $work();
        } finally {
            if (self::isInMemory($own)) {
                $own->setPdo($main->getPdo());
            } else {
                foreach ($manager->getConnections() as $used) {
                    $used->disconnect();
                }
            }
            $swap($connections);
            $config->set($before);
            if ($this->mode === self::MEMORY) {
                Environment::set('DB_CONNECTION', (string) $variable);
            }
        }
    }

    /** Forks would share a persistent connection. */
    private static function unshared(mixed $connection): mixed
    {
        if (is_array($connection) && isset($connection['options'][PDO::ATTR_PERSISTENT])) {
            $connection['options'][PDO::ATTR_PERSISTENT] = false;
        }

        return $connection;
    }

    /**
     * @param  array<string, mixed>  $connection
     * @return array<string, mixed>
     */
    private static function parse(array $connection): array
    {
        return (new ConfigurationUrlParser)->parseConfiguration($connection);
    }
}
