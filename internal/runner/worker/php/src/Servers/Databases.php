<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use Closure;
use PDO;
use PDOException;
use Probe\Worker\Process\Restart;
use Probe\Worker\Protocol\Slot;
use Probe\Worker\Record\FileStream;
use RuntimeException;

/** This slot's databases. Each is created on first use, and anew after a fork was killed or its origin has changed. */
final class Databases
{
    /** @var array<string, string> the configured name that each stands in for */
    private array $configured = [];

    /** @var array<string, true> those that this fork has opened */
    private array $opened = [];

    /** @var array<string, string> the origin that each must have */
    private array $origins = [];

    /** @var array<string, list<string>> the slot's companions of each of its default databases */
    private array $beside = [];

    /** @var array<string, true> those that start as a copy of the configured one */
    private array $copied = [];

    private ?Lease $lease = null;

    /** How often this fork has connected to one of them. */
    public int $connections = 0;

    public readonly Companions $companions;

    public readonly Copies $copies;

    public readonly Makers $makers;

    /**
     * @param  string  $prepared  the folder of stored prepared state
     * @param  string|null  $call  the id of the call, for which copies last. With null, the slot has no copies
     * @param  bool  $underAFork  whether this is a process that a fork has started, and that may hold the lease
     */
    private function __construct(public readonly Owner $owner, public readonly string $token, public readonly string $prepared, public readonly Restart $restart, public readonly ?string $call, private readonly bool $underAFork)
    {
        $this->companions = new Companions($prepared);
        $this->copies = new Copies($prepared);
        $this->makers = new Makers($prepared);
    }

    public static function of(string $root, Slot $slot, ?string $call = null, bool $underAFork = false): self
    {
        return new self(Owner::of($root, $slot), (string) getenv('UNIQUE_TEST_TOKEN'), $slot->prepared, new Restart($slot->scratch), $call, $underAFork);
    }

    /** Gives the slot a database in place of a default one, and of each of its companions. Returns the configured name. */
    public function adopt(string $default): string
    {
        if ($this->owns($default)) {
            return $this->configured[$default];
        }
        $name = Names::slot($default, $this->token);
        $this->configured[$name] = $default;
        $this->beside[$name] = [];
        foreach ($this->companions->of($default) as $companion) {
            $this->beside[$name][] = $own = Names::slot($companion, $this->token);
            $this->configured[$own] = $companion;
        }

        return $default;
    }

    /** Gives the slot a copy of each listed database that it has nothing in place of yet. */
    public function adoptCopies(): void
    {
        foreach ($this->call === null ? [] : array_diff($this->copies->all(), $this->configured) as $configured) {
            $name = Names::slot($configured, $this->token);
            [$this->configured[$name], $this->copied[$name], $this->origins[$name]] = [$configured, true, "a copy for $this->call"];
        }
    }

    /** The configured name, if the database is the slot's copy of one. */
    public function originalOf(mixed $database): ?string
    {
        return is_string($database) && isset($this->copied[$database]) ? $this->configured[$database] : null;
    }

    public function owns(mixed $database): bool
    {
        return is_string($database) && isset($this->configured[$database]);
    }

    /** The slot's database in place of a configured one, if there is one. */
    public function inPlaceOf(mixed $database): ?string
    {
        return array_search(is_int($database) ? "$database" : $database, $this->configured, true) ?: null;
    }

    /** @param array<string, mixed> $config that of a connection to one of the slot's databases */
    public function server(array $config): Server
    {
        return Server::of($config, $this->configured[$config['database']]);
    }

    /**
     * Says what a default database and its companions must have been made from.
     *
     * @return list<string> those that were not, which the next connection creates anew
     */
    public function expect(string $name, string $origin): array
    {
        $companions = $this->beside[$name] ?? [];
        $this->origins = array_fill_keys([$name, ...$companions], $origin.implode(' ', $companions)) + $this->origins;
        $outdated = array_values(array_filter([$name, ...$companions], $this->isOutdated(...)));
        $this->opened = array_diff_key($this->opened, array_flip($outdated));

        return $outdated;
    }

    /** The default database that one of the slot's is a companion of, or else that one itself. */
    public function defaultFor(string $name): string
    {
        return (string) (array_key_first(array_filter($this->beside, static fn (array $companions): bool => in_array($name, $companions, true))) ?? $name);
    }

    /** Has the next fork create a database anew, along with the others that the same migrations fill. */
    public function spoil(string $name): void
    {
        $default = $this->defaultFor($name);
        foreach ([$default, ...$this->beside[$default] ?? []] as $database) {
            $this->noteOrigin($database, '');
        }
    }

    public function spoilAll(): void
    {
        foreach (array_keys($this->configured) as $name) {
            $this->noteOrigin($name, '');
        }
    }

    /** Has every slot's new database in place of this one's start as a copy of the configured one. */
    public function startAsCopy(string $name): void
    {
        FileStream::unseen(fn (): bool => touch($this->startFile($name)));
    }

    public function startsAsCopy(string $name): bool
    {
        return FileStream::unseen(fn (): bool => file_exists($this->startFile($name)));
    }

    /** @return array<string, true> */
    public function opened(): array
    {
        return $this->opened;
    }

    public function hasOpened(string $name): bool
    {
        return isset($this->opened[$name]);
    }

    /**
     * @param  array<string, mixed>  $config
     * @param  Closure(): PDO  $connect
     */
    public function open(array $config, Closure $connect): PDO
    {
        $name = $config['database'];
        $lease = $this->lease ?? $this->takeLease();
        try {
            $pdo = $connect();
        } catch (PDOException $error) {
            // The text of the error is in the server's language, so the server is asked.
            if (! $this->isMissing($config)) {
                throw $error;
            }
            $pdo = null;
        }
        if ($pdo === null || (! $this->hasOpened($name) && ! $lease->borrowed && ($lease->wasKilled || $this->isOutdated($name)))) {
            $pdo = null;
            $this->create($config);
        }
        $this->opened[$name] = true;
        $this->connections++;
        $pdo ??= $connect();
        $server = isset($this->copied[$name]) ? $this->server($config) : null;
        if ($server instanceof Postgres) {
            $server->passOnSettings($pdo);
        }

        return $pdo;
    }

    /** Says that the databases will be fit for use even if this process is killed. */
    public function markIntact(): void
    {
        $this->lease?->markIntact();
    }

    /** Whether the database has been created since takeNew() last said so. */
    public function isNew(string $name): bool
    {
        return FileStream::unseen(fn (): bool => file_exists($this->newMark($name)));
    }

    public function takeNew(string $name): bool
    {
        return $this->isNew($name) && FileStream::unseen(fn (): bool => unlink($this->newMark($name)));
    }

    /** The file that names the test class which may have committed to a database. See Baseline. */
    public function markFile(string $name): string
    {
        return "$this->prepared/committed-".rawurlencode($name);
    }

    public function baselineFile(string $name): string
    {
        return "$this->prepared/baseline-".rawurlencode($name);
    }

    private function takeLease(): Lease
    {
        $this->lease = $lease = Lease::take($this->owner, wait: ! $this->underAFork);
        // This fork may open only some of the databases, and the next will not hear of the kill.
        if ($lease->wasKilled) {
            $this->spoilAll();
        }

        return $lease;
    }

    /** @param array<string, mixed> $config */
    private function isMissing(array $config): bool
    {
        try {
            return ! $this->server($config)->exists($config['database']);
        } catch (PDOException) {
            return false;
        }
    }

    /**
     * Makes a database anew, in place of any that has its name.
     *
     * @param  array<string, mixed>  $config
     */
    public function create(array $config): void
    {
        [$server, $name] = [$this->server($config), $config['database']];
        FileStream::unseen(function () use ($name): void {
            if (! is_dir($this->prepared)) {
                @mkdir($this->prepared, 0700, true);
            }
            touch($this->newMark($name));
            array_map(unlink(...), array_filter([$this->markFile($name), $this->baselineFile($this->defaultFor($name))], file_exists(...)));
        });
        $this->noteOrigin($name, '');
        $this->makers->forget($name);
        $this->emptyCompanions($name);
        $isCopy = isset($this->copied[$name]) || $this->startsAsCopy($name);
        try {
            $server->drop($name);
            if ($isCopy) {
                $server->copyTo($name, $this->owner);
            } else {
                $server->create($name, $this->owner);
            }
        } catch (PDOException $error) {
            $purpose = $isCopy ? ", as a copy of $server->configured" : '';

            throw new RuntimeException("Probe cannot create the test database $name$purpose. Let the user create databases whose names start with $server->configured. {$error->getMessage()}");
        }
        $this->noteOrigin($name, $this->origins[$name] ?? '');
    }

    /** The migrations are about to run from the first, and an image of the default database alone cannot stand for them. */
    private function emptyCompanions(string $name): void
    {
        foreach ($this->beside[$name] ?? [] as $companion) {
            $this->noteOrigin($companion, '');
            unset($this->opened[$companion]);
            FileStream::unseen(fn (): array => array_map(
                fn (string $image): bool => @unlink("$this->prepared/$image"),
                preg_grep("/^database-slot-$this->token-/", scandir($this->prepared)) ?: [],
            ));
        }
    }

    private function noteOrigin(string $name, string $origin): void
    {
        FileStream::unseen(fn (): mixed => @file_put_contents($this->originFile($name), $origin));
    }

    private function isOutdated(string $name): bool
    {
        $file = $this->originFile($name);

        return isset($this->origins[$name]) && FileStream::unseen(fn (): bool => ! is_file($file) || file_get_contents($file) !== $this->origins[$name]);
    }

    private function originFile(string $name): string
    {
        return "$this->prepared/origin-".rawurlencode($name);
    }

    private function startFile(string $name): string
    {
        return "$this->prepared/starts-as-copy-".rawurlencode($this->configured[$name]);
    }

    private function newMark(string $name): string
    {
        return "$this->prepared/new-".rawurlencode($name);
    }
}
