<?php

declare(strict_types=1);

namespace Probe\Worker\Confine\Native;

use PDO;
use Probe\Worker\Confine\Attempt;
use Probe\Worker\Confine\GuardedStream;
use Probe\Worker\Confine\Outbound;
use Probe\Worker\Record\FileStream;
use ReflectionFunction;

/** What rewritten scripts call in place of PHP's functions that find or change a file, or change a database, without a stream. */
final class Functions
{
    /** The functions that named() stands in for, as a pattern. */
    public const NAMES = 'glob|symlink|link|posix_mk(?:fifo|nod)|lch(?:own|grp)|bzopen|readline_write_history|dba_p?open|image(?:gd2?|xbm)|openssl_\w+_export_to_file|'.self::CLIENTS;

    /** These connect to a database whose writes cannot be undone. */
    private const CLIENTS = 'mysqli_(?:connect|init)|(?:pg|oci|odbc|sqlsrv)_p?connect';

    /** So do these classes. */
    private const CLIENT_CLASSES = ['mysqli', 'mongodb\driver\bulkwrite', 'mongodb\driver\bulkwritecommand'];

    /** The commands of MongoDB that change nothing, unless a pipeline has a stage that writes. */
    private const MONGO_READS = '/^(aggregate|count|distinct|find|getMore|explain|list\w+|\w+Stats|ping|hello|isMaster|buildInfo|serverStatus)$/i';

    /** These have the path as their second argument. The others have it first. */
    private const PATH_SECOND = '/^(image|openssl_)/';

    public static function standsInFor(string $function): bool
    {
        return preg_match('/^(?:'.self::NAMES.')$/D', $function) === 1 || Extensions::loaded()->hasFunction($function);
    }

    public static function needsAdmission(string $class): bool
    {
        return in_array(strtolower($class), self::CLIENT_CLASSES, true) || Extensions::loaded()->hasClass($class);
    }

    /** Returns the name of a class that is about to be used, if that is allowed. */
    public static function admitClass(string $class): string
    {
        if (Extensions::loaded()->hasClass($class)) {
            Extensions::loaded()->admit($class);
        }

        return in_array(strtolower($class), self::CLIENT_CLASSES, true) ? self::client($class) : $class;
    }

    /**
     * Returns the arguments for a command to MongoDB, if that is allowed.
     *
     * @param  array<string, mixed>|object  $document
     * @param  array<string, mixed>|null  $commandOptions
     * @return array{array<string, mixed>|object, array<string, mixed>|null}
     */
    public static function mongoCommand(array|object $document, ?array $commandOptions = null): array
    {
        $name = (string) array_key_first((array) $document);
        if (! preg_match(self::MONGO_READS, $name) || preg_match('/"\$(out|merge)":/', (string) json_encode($document, JSON_PARTIAL_OUTPUT_ON_ERROR))) {
            self::client("MongoDB's $name");
        }

        return [$document, $commandOptions];
    }

    /** @param string $namespace that of the call, with its backslash, where a function of the script's own comes first */
    public static function named(string $name, string $namespace): callable|string
    {
        if ($namespace !== '' && function_exists($namespace.$name)) {
            return $namespace.$name;
        }
        if (preg_match('/^(?:'.self::CLIENTS.')$/D', $name)) {
            return self::client($name);
        }
        if (Extensions::loaded()->hasFunction($name)) {
            Extensions::loaded()->admit($name);

            return $name;
        }
        if (! Files::areWatched() || ! preg_match('/^(?:'.self::NAMES.')$/D', $name) || ! function_exists($name) || ! (new ReflectionFunction($name))->isInternal()) {
            return $name;
        }
        $overlay = FileStream::$overlay;
        if ($name === 'glob') {
            return $overlay?->hasChanges() ? static fn (string $pattern, int $flags = 0): array => FileStream::unseen(static fn (): array => (new Glob($overlay, $flags))->find($pattern)) : $name;
        }
        if ($name === 'symlink' || $name === 'link') {
            // Neither can replace a file, so a Guard has nothing against them.
            return $overlay === null ? $name : static function (string $target, string $link) use ($overlay, $name): bool {
                $from = $name === 'link' || str_starts_with($target, '/') ? $target : dirname($link)."/$target";

                return FileStream::unseen(static fn (): ?bool => $overlay->link($link, $from)) ?? $name($target, $link);
            };
        }

        return static function (mixed ...$arguments) use ($name): mixed {
            $at = preg_match(self::PATH_SECOND, $name);
            $key = isset($arguments[$at]) ? $at : (new ReflectionFunction($name))->getParameters()[$at]->name;
            if (is_string($arguments[$key] ?? null)) {
                $arguments[$key] = Files::toChange($arguments[$key]);
            }

            return $name(...$arguments);
        };
    }

    /** Returns the name of a class or function that is about to connect to a database, if that is allowed. */
    public static function client(string $name): string
    {
        if (Hold::$advice !== null) {
            throw Hold::refusal("A write through $name");
        }
        self::reachDatabase($name, 'connect');

        return $name;
    }

    /** Other code may use a database as long as it is rolled back. A mutant may use only those that the unmutated code does. */
    public static function reachDatabase(string $client, string $detail): void
    {
        if (GuardedStream::$guard !== null && ! Files::areConfined()) {
            Outbound::check(Attempt::service($client, $detail));
        }
    }

    /** Returns the name of a method that is about to write a file, if that is allowed. */
    public static function writer(string $class, string $method): string
    {
        if (Files::areWatched()) {
            Outbound::check(Attempt::service("$class::$method()", 'write'));
        }

        return $method;
    }

    /**
     * Stands in for PDO::connect(), which picks the driver's own class.
     *
     * @param  array<int, mixed>|null  $options
     */
    public static function connect(string $dsn, ?string $username = null, #[\SensitiveParameter] ?string $password = null, ?array $options = null): PDO
    {
        $driver = (string) strstr($dsn, ':', true);

        return match (in_array($driver, PDO::getAvailableDrivers(), true) ? $driver : null) {
            'mysql' => new MysqlPdo($dsn, $username, $password, $options),
            'pgsql' => new PgsqlPdo($dsn, $username, $password, $options),
            'sqlite' => new SqlitePdo($dsn, $username, $password, $options),
            default => new AnyPdo($dsn, $username, $password, $options),
        };
    }
}
