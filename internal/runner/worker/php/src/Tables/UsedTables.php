<?php

declare(strict_types=1);

namespace Probe\Worker\Tables;

use Closure;
use Illuminate\Foundation\Application;
use Probe\Worker\Boot\Outputs;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Prepared\Database\Fakes;
use Probe\Worker\Prepared\Database\Migration;
use Probe\Worker\Prepared\Database\Request;
use Probe\Worker\Record\FileStream;
use Probe\Worker\Record\ObservedInputs;
use ReflectionClass;

/**
 * Lets a test depend on the tables that it used, in place of the project's migrations. That holds only if the
 * database is all that the test got from them, and if ReferenceMigration can make it again after an edit.
 */
final class UsedTables
{
    /** Ways to the database that no hook sees. */
    private const OWN_CLIENT = '/\b(SQLite3|mysqli\w*|pg_p?connect|odbc_p?connect|inMemoryConnections)\b|\bextends\s+\\\\?PDO\b/i';

    /** A script that declares a class before it does anything else cannot be included twice. */
    private const STARTS_WITH_CLASS = '#\A<\?php(?:\s++|//.*+|/\*(?s:.*?)\*/|(?:declare|namespace|use)\b[^;{]*+;)*+(?:final\s++)?class\s#';

    /** Packages' methods that list the migrations at each boot, only to choose the name under which `vendor:publish` would add theirs. */
    private const NAME_A_MIGRATION = [
        'Spatie\LaravelPackageTools\PackageServiceProvider' => 'generateMigrationName',
        'Spatie\LaravelPackageTools\Concerns\PackageServiceProvider\ProcessMigrations' => 'generateMigrationName',
        'Spatie\Permission\PermissionServiceProvider' => 'getMigrationFileName',
    ];

    public readonly Queries $queries;

    /** @var array<string, string>|null the effects of the migration under way, if it gave this process nothing but the database. Only an image can tell */
    private ?array $effects = null;

    /** False once a migration was of a kind that tables cannot stand for. */
    private bool $mayNarrow = true;

    /** @var array{command: string, options: object, folders: list<string>}|null */
    private ?array $migration = null;

    private ?Schema $schema = null;

    private string $migrationsTable = '';

    /** @var array<string, true> input keys for what the test had changed since its boot when it migrated */
    private array $changed = [];

    /** @var array<string, int> the paths that were used apart from migrating, each with its last level */
    private array $paths = [];

    public function __construct(Hooks $hooks, ObservedInputs $observed, private readonly Outputs $outputs)
    {
        $this->queries = new Queries($hooks);
        $observed->onUse = function (string $path, int $level): void {
            if (! $this->queries->muted && $level !== ObservedInputs::FOUND) {
                $this->paths[$path] = $level;
            }
        };
        foreach (self::NAME_A_MIGRATION as $class => $method) {
            $hooks->around($class, $method, function (Closure $original, array $arguments): mixed {
                $before = $this->paths;
                $name = $original(...$arguments);
                $this->paths = $before;

                return $name;
            }, required: false);
        }
    }

    /**
     * @param  bool  $isRefresh  whether RefreshDatabase asks. The other traits go on to roll back, or to empty every table
     * @param  Closure(): int  $migrate
     */
    public function migrate(Request $request, bool $isRefresh, Closure $migrate): int
    {
        $app = Application::getInstance();
        $mayNarrow = $this->mayNarrow && $isRefresh && ReferenceMigration::accepts($request->command, $request->options)
            && Fakes::services($app) === [] && $app['env'] === ($this->outputs->bootedSettings()['app']['env'] ?? null);
        $this->changed += $this->outputs->changedSinceBoot($app);
        $included = $this->schema === null ? get_included_files() : [];
        // These stay so if the migration throws.
        [$this->mayNarrow, $this->effects, $this->queries->muted] = [false, null, true];
        try {
            $code = $migrate();
            $this->mayNarrow = $mayNarrow && $code === 0 && FileStream::unseen(fn (): bool => $this->takeSchema($app, $request));
        } finally {
            $this->queries->muted = false;
        }
        $this->paths += array_fill_keys($included, ObservedInputs::LOADED);

        return $code;
    }

    /** In a child of the fork server, whose own report stands for the paths so far. */
    public function startAfresh(): void
    {
        $this->paths = [];
    }

    /**
     * The migration under way has built or loaded an image. Only a process that built it, or was given its leftovers, has what the steps left in memory.
     *
     * @param  array<string, string>|null  $effects
     */
    public function noteImage(?array $effects, bool $hasEffects): void
    {
        $this->effects = $hasEffects && $effects !== [] ? null : $effects;
    }

    /** @return array<string, mixed>|null null if the test depends on the migrations' files. It must be called on PHP's own file:// wrapper */
    public function report(): ?array
    {
        $reached = $this->mayNarrow && $this->queries->statements->areKnown ? $this->schema?->reachedBy($this->queries->statements) : null;
        if ($reached === null || $this->schema === null || $this->migration === null || isset($reached[$this->migrationsTable])) {
            return null;
        }
        $code = $this->ownCode();
        if (preg_match(self::OWN_CLIENT, $code) !== 0 || preg_match('//u', implode([...array_keys($reached), ...array_keys($this->changed)])) !== 1) {
            return null;
        }
        $digests = $this->schema->digests($this->outputs->fingerprint);
        $keys = ['migrations:'];
        foreach ($reached as $table => $use) {
            array_push($keys, "table:$table", ...$use === Schema::DELETE ? ["references:$table"] : []);
        }
        $shorten = $this->outputs->fingerprint->paths->shorten(...);
        $used = array_filter([...array_keys($this->paths), ...$this->filesOfClassesIn($code)], $this->isInFolders(...));

        return [
            'migration' => ['folders' => array_map($shorten, $this->migration['folders'])] + $this->migration,
            'digests' => array_combine($keys, array_map(static fn (string $key): string => $digests[$key] ?? 'absent', $keys)),
            'changed' => array_keys($this->changed), 'used' => array_values(array_map($shorten, $used)),
        ];
    }

    /** Reports whether tables can stand for this migration. A later one must equal the first. */
    private function takeSchema(Application $app, Request $request): bool
    {
        if ($this->effects === null) {
            return false;
        }
        $folders = array_filter(array_map(realpath(...), [...$app['migrator']->paths(), $app->databasePath('migrations')]));
        $folders = array_filter($folders, fn (string $folder): bool => is_dir($folder) && $this->outputs->fingerprint->isOwn($folder));
        $migration = ['command' => $request->command, 'options' => (object) $request->options, 'folders' => array_values(array_unique($folders))];
        if ($this->migration !== null) {
            return json_encode($migration) === json_encode($this->migration);
        }
        $connection = $app['db']->connection();
        [$this->migration, $this->schema, $this->migrationsTable] = [$migration, Schemas::read($connection), strtolower(Migration::table($connection))];
        $this->schema?->addRest($this->effects);
        // A test may require a migration, to run it.
        $included = array_flip(get_included_files());
        foreach ($folders as $folder) {
            $files = array_map(static fn (string $name): string => "$folder/$name", preg_grep('/\.php$/', scandir($folder) ?: []) ?: []);
            $canBeRequired = static fn (string $file): bool => ! isset($included[$file]) || ! preg_match(self::STARTS_WITH_CLASS, (string) file_get_contents($file));
            FileStream::watchIncludes(array_values(array_filter($files, $canBeRequired)));
        }

        return $this->schema !== null;
    }

    private function isInFolders(string $path): bool
    {
        $folders = $this->migration['folders'] ?? [];

        return in_array(dirname($path), $folders, true) || in_array($path, $folders, true);
    }

    /** The text of the project's loaded scripts, other than the migrations. */
    private function ownCode(): string
    {
        $isOwn = fn (string $file): bool => $this->outputs->fingerprint->isOwn($file) && ! str_starts_with($file, dirname(__DIR__, 2)) && ! $this->isInFolders($file) && is_file($file);

        return implode("\n", array_map(file_get_contents(...), array_filter(get_included_files(), $isOwn)));
    }

    /** @return list<string> the files beside the migrations that declare a class which the code names, and so may use without loading it */
    private function filesOfClassesIn(string $code): array
    {
        $files = [];
        $folders = array_flip($this->migration['folders'] ?? []);
        foreach (get_declared_classes() as $name) {
            $class = new ReflectionClass($name);
            $file = (string) $class->getFileName();
            if (isset($folders[dirname($file)]) && ! $class->isAnonymous()) {
                $files[strtolower($class->getShortName())][] = $file;
            }
        }
        if ($files === []) {
            return [];
        }
        // Migrations have long names, so this passes over nearly all words.
        preg_match_all('/[\w\x80-\xff]{'.min(array_map(strlen(...), array_keys($files))).',}+/', strtolower($code), $words);

        return array_merge(...array_values(array_intersect_key($files, array_flip($words[0]))));
    }
}
