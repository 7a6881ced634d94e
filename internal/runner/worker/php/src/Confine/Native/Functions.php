<?php

declare(strict_types=1);

namespace Probe\Worker\Confine\Native;

use PDO;
use Probe\Worker\Confine\Attempt;
use Probe\Worker\Confine\Outbound;
use Probe\Worker\Record\FileStream;
use ReflectionFunction;

/** What rewritten scripts call in place of PHP's functions that find or change a file, or change a database, without a stream. */
final class Functions
{
    /** The functions that named() stands in for, as a pattern. */
    public const NAMES = 'glob|symlink|link|posix_mk(?:fifo|nod)|lch(?:own|grp)|bzopen|dba_p?open|image(?:gd2?|xbm)|openssl_\w+_export_to_file|'.self::CLIENTS;

    /** These connect to a database whose writes cannot be undone. */
    private const CLIENTS = 'mysqli_(?:connect|init)|(?:pg|oci|odbc|sqlsrv)_p?connect';

    /** These have the path as their second argument. The others have it first. */
    private const PATH_SECOND = '/^(image|openssl_)/';

    /** @param string $namespace that of the call, with its backslash, where a function of the script's own comes first */
    public static function named(string $name, string $namespace): callable|string
    {
        if ($namespace !== '' && function_exists($namespace.$name)) {
            return $namespace.$name;
        }
        if (preg_match('/^(?:'.self::CLIENTS.')$/D', $name)) {
            return self::client($name);
        }
        $overlay = FileStream::$overlay;
        if ($overlay === null || ! function_exists($name) || ! (new ReflectionFunction($name))->isInternal()) {
            return $name;
        }
        if ($name === 'glob') {
            return $overlay->hasChanges() ? static fn (string $pattern, int $flags = 0): array => FileStream::unseen(static fn (): array => (new Glob($overlay, $flags))->find($pattern)) : $name;
        }
        if ($name === 'symlink' || $name === 'link') {
            return static function (string $target, string $link) use ($overlay, $name): bool {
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
        return Hold::$advice === null ? $name : throw Hold::refusal("A write through $name");
    }

    /** Returns the name of a method that is about to write a file, if that is allowed. */
    public static function writer(string $class, string $method): string
    {
        if (Files::areConfined()) {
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
