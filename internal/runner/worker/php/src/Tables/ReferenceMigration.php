<?php

declare(strict_types=1);

namespace Probe\Worker\Tables;

use Illuminate\Contracts\Console\Kernel;
use Illuminate\Foundation\Application;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Laravel\ConfinedBoot;
use Probe\Worker\Prepared\Database\Builder;
use Probe\Worker\Prepared\Database\Request;
use Probe\Worker\Prepared\State;
use Probe\Worker\Record\FileStream;
use RuntimeException;

/** Migrates the slot's database after a reference boot, to learn which tables an edit to the migrations has changed. */
final class ReferenceMigration
{
    /** Those that RefreshDatabase gives. */
    private const OPTIONS = ['--drop-views', '--drop-types', '--seed', '--seeder'];

    private readonly DatabaseGuard $guard;

    public function __construct(Hooks $hooks, private readonly State $state, private readonly ConfinedBoot $confined)
    {
        $this->guard = new DatabaseGuard($hooks);
    }

    /** @param array<string, mixed> $options */
    public static function accepts(string $command, array $options): bool
    {
        return in_array($command, ['migrate', 'migrate:fresh'], true) && array_diff(array_keys($options), self::OPTIONS) === [] && array_filter($options, is_scalar(...)) === $options;
    }

    /**
     * @param  array<string, mixed>  $options
     * @return array{digests: array<string, string>, reads: list<string>} with input keys for the config and variables that it read
     *
     * @throws RuntimeException if tables cannot stand for these migrations
     */
    public function run(string $command, array $options): array
    {
        // The request comes from the records.
        if (! self::accepts($command, $options)) {
            throw new RuntimeException("no test migrates with $command and these options");
        }
        $app = Application::getInstance();
        $this->startEmpty($app);
        $connection = $app['db']->connection();
        // The tests may have switched to another database before they migrated.
        if (! $this->confined->isStandIn($connection)) {
            throw new RuntimeException("the database is not the runner's own");
        }
        $request = new Request(static fn (): int => $app[Kernel::class]->call($command, $options), $command, $options);
        ob_start();
        try {
            $watch = fn (): Builder => $this->state->database->watch($app, $request);
            $watched = $this->confined->policy->around($app['filesystem'], fn (): Builder => $this->guard->around($connection, $watch));
        } finally {
            $printed = ob_get_clean();
        }
        [$effects, $reads] = FileStream::unseen(static fn (): array => [$watched->effects(), $watched->settingsRead()]);
        if ($effects === null || $printed !== '' || $this->guard->refused !== null || $this->confined->policy->refused !== null) {
            throw new RuntimeException('the migrations do more than change the database');
        }
        $schema = Schemas::read($app['db']->connection()) ?? throw new RuntimeException('the database cannot be told apart by table');
        $schema->addRest($effects);

        return ['digests' => $schema->digests($this->state->fingerprint), 'reads' => $reads];
    }

    /** `migrate:fresh` leaves functions and types behind. No test expects this origin, so the next one gets a new database too. */
    private function startEmpty(Application $app): void
    {
        $name = $app['db']->connection()->getDatabaseName();
        if ($this->state->databases->owns($name)) {
            $this->state->databases->expect($name, uniqid('a reference migration '));
            $app['db']->purge();
        }
    }
}
