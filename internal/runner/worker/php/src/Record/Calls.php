<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

use CurlHandle;
use PHPUnit\Framework\MockObject\Stub;
use Probe\Worker\Confine\Attempt;
use Probe\Worker\Confine\GuardedStream;
use Probe\Worker\Confine\Outbound;
use Probe\Worker\Confine\ProgramBlock;
use Probe\Worker\Laravel\Connections;
use ReflectionClass;
use SplFileInfo;
use Stringable;
use Traversable;

/**
 * The taps that CallSites puts into a script. Each tells the recorder or Outbound of one value, and returns it
 * as it is. They are static because the rewritten code must find them.
 */
final class Calls
{
    /** How much of the project an unseen read may reach: the files' names, the files that are not source, or all. */
    public const NAMES = 'names';

    public const ASSETS = 'assets';

    public const TREE = 'tree';

    /** It may read any variable. */
    public const VARIABLES = 'variables';

    /** It read one attribute of one path, or the root package's version. */
    public const ATTRIBUTE = 'attribute';

    public const ROOT_PACKAGE = 'root_package';

    /** Whether a value can be a path at all, and not a key's or an image's own bytes. */
    private const PATH = '/^[^\0\n]{1,1024}$/D';

    /** It is null where calls are tapped only to confine them. */
    public static ?Recorder $recorder = null;

    public static function search(mixed $pattern): mixed
    {
        foreach (self::paths($pattern) as $path) {
            self::$recorder?->searchFor((string) preg_replace('#^glob://#', '', $path));
        }

        return $pattern;
    }

    /** A loop that waits for a file to go would otherwise get the cached answer for ever, and pass only after its timeout. */
    public static function pause(mixed $time): mixed
    {
        FileStream::forgetAccessCheck();

        return $time;
    }

    public static function find(mixed $path): mixed
    {
        foreach (self::paths($path) as $file) {
            self::$recorder?->look($file, ObservedInputs::FOUND);
        }

        return $path;
    }

    public static function findOnIncludePath(mixed $path): mixed
    {
        foreach (self::paths($path) as $file) {
            self::find(str_starts_with($file, '/') ? $file : array_map(static fn (string $folder): string => "$folder/$file", explode(PATH_SEPARATOR, (string) get_include_path())));
        }

        return $path;
    }

    public static function open(mixed $path): mixed
    {
        foreach (self::paths($path) as $file) {
            $file = (string) preg_replace('#^file://#', '', $file);
            // Imagick takes a format before a path, and a page after it.
            foreach (array_unique([$file, (string) preg_replace('#^\w+:(?!//)|\[[^/]*\]$#', '', $file)]) as $spelling) {
                self::$recorder?->openNatively($spelling);
            }
        }

        return $path;
    }

    /** An archive or a database, which its extension may go on to write. */
    public static function openToChange(mixed $path): mixed
    {
        foreach (GuardedStream::$guard === null ? [] : self::paths($path) as $file) {
            FileStream::unseen(static fn (): null => GuardedStream::$guard?->openNatively($file));
        }

        return self::open($path);
    }

    /** A value or the options for curl, which opens a file:// address by itself. */
    public static function fetch(mixed $value): mixed
    {
        foreach (array_filter(is_array($value) ? $value : [$value], is_string(...)) as $text) {
            if (preg_match('#^file:(?://[^/]*)?(/[^?\#]*)#i', $text, $parts)) {
                self::open(rawurldecode($parts[1]));
            }
        }

        return $value;
    }

    /** A curl handle that is about to be sent. */
    public static function transfer(mixed $handle): mixed
    {
        $url = $handle instanceof CurlHandle && Outbound::isChecked() ? (string) curl_getinfo($handle, CURLINFO_EFFECTIVE_URL) : '';
        if ($url !== '' && stripos($url, 'file:') !== 0) {
            Outbound::check(Attempt::request(defined('CURLINFO_EFFECTIVE_METHOD') ? (string) curl_getinfo($handle, CURLINFO_EFFECTIVE_METHOD) : '', $url));
        }

        return $handle;
    }

    /** The host or address to which a socket is about to be opened. */
    public static function socket(mixed $address): mixed
    {
        $text = self::text($address);
        Outbound::check(Attempt::request('CONNECT', str_contains($text, '://') ? $text : "tcp://$text"));

        return $address;
    }

    public static function mail(mixed $recipient): mixed
    {
        Outbound::check(Attempt::service('a mail server', 'mail'));

        return $recipient;
    }

    public static function connect(mixed $dsn): mixed
    {
        self::$recorder?->tables?->queries->connect(debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS, 1)[0]['file'] ?? '');
        if (is_string($dsn) && str_starts_with($dsn, 'sqlite:')) {
            self::openToChange(Connections::sqliteFile(substr($dsn, strlen('sqlite:'))));
        }

        return $dsn;
    }

    /** @param self::NAMES|self::ASSETS|self::TREE|self::VARIABLES $reach */
    public static function uses(string $reach, string $name, mixed $result): mixed
    {
        self::$recorder?->useUnseen($reach, $name, self::$recorder->caller());

        return $result;
    }

    /** What getDocComment() is about to be called on. A proxy, as in `$properties->map->getDocComment()`, may pass the call to anything. */
    public static function documented(mixed $subject): mixed
    {
        if (is_object($subject) && ! method_exists($subject, 'getDocComment')) {
            self::$recorder?->markers?->readAnyDocblock();
        } elseif (is_object($subject)) {
            self::$recorder?->markers?->readDocblockOf($subject);
        }

        return $subject;
    }

    /** The name of that method, where its object is not known. */
    public static function anyDocblock(string $method): string
    {
        self::$recorder?->markers?->readAnyDocblock();

        return $method;
    }

    /** The name of a method that is about to be looked for. */
    public static function method(mixed $name): mixed
    {
        if (is_string($name)) {
            self::$recorder?->lookups?->ask($name);
        } elseif ($name instanceof Stringable) {
            self::$recorder?->lookups?->listAny();
        }

        return $name;
    }

    /** A value that may name a method, as `[$object, 'method']` or `'Class::method'`. */
    public static function callback(mixed $value): mixed
    {
        $name = is_array($value) ? $value[1] ?? null : (is_string($value) ? strstr($value, '::') : null);
        if (is_string($name)) {
            self::method(substr((string) strrchr(":$name", ':'), 1));
        }

        return $value;
    }

    /** An argument, or a list of them, of which one may name a method. */
    public static function anyMethodIn(mixed $value): mixed
    {
        if ($value instanceof Traversable) {
            self::$recorder?->lookups?->listAny();
        }
        foreach (is_array($value) ? [$value, ...array_values($value)] : [$value] as $each) {
            self::callback(self::method($each));
        }

        return $value;
    }

    /** What get_class_methods() is about to be given. */
    public static function listed(mixed $class): mixed
    {
        if (is_object($class) || (is_string($class) && (class_exists($class) || interface_exists($class, false) || trait_exists($class, false)))) {
            self::$recorder?->lookups?->list(new ReflectionClass($class));
        }

        return $class;
    }

    /** What getMethods() is about to be called on. A proxy may pass the call to any class. */
    public static function reflected(mixed $subject): mixed
    {
        if ($subject instanceof ReflectionClass) {
            self::$recorder?->lookups?->list($subject);
        } elseif (is_object($subject) && ! method_exists($subject, 'getMethods')) {
            self::$recorder?->lookups?->listAny();
        }

        return $subject;
    }

    /** The name of that method, where its object is not known. */
    public static function anyListed(string $method): string
    {
        self::$recorder?->lookups?->listAny();

        return $method;
    }

    public static function variable(mixed $name): mixed
    {
        if (is_scalar($name)) {
            self::$recorder?->readVariable("$name");
        } else {
            self::uses(self::VARIABLES, 'getenv', null);
        }

        return $name;
    }

    /** A package that lists all variables does so in its own affairs. */
    public static function packageVariable(mixed $name): mixed
    {
        return is_string($name) ? self::variable($name) : $name;
    }

    /** This and the next five take a path or an SplFileInfo, of which that attribute is about to be asked. */
    public static function time(mixed $file): mixed
    {
        return self::attributes($file, 'mtime');
    }

    public static function changeTime(mixed $file): mixed
    {
        return self::attributes($file, 'ctime');
    }

    public static function mode(mixed $file): mixed
    {
        return self::attributes($file, 'mode');
    }

    public static function owner(mixed $file): mixed
    {
        return self::attributes($file, 'owner');
    }

    public static function writable(mixed $file): mixed
    {
        return self::attributes($file, 'writable');
    }

    public static function status(mixed $file): mixed
    {
        return self::attributes($file, 'mtime', 'mode', 'owner');
    }

    public static function command(mixed $command): mixed
    {
        $attempt = Attempt::program(is_array($command) ? array_map(self::text(...), $command) : self::text($command));
        Outbound::check($attempt);
        if (self::$recorder !== null) {
            self::$recorder->processes->starting($attempt->detail, self::$recorder->caller());
        }

        return $command;
    }

    public static function commandFolder(mixed $folder): mixed
    {
        self::$recorder?->processes->startingIn($folder);

        return $folder;
    }

    public static function commandVariables(mixed $variables): mixed
    {
        self::$recorder?->processes->startingWith($variables);

        return $variables;
    }

    public static function ran(mixed $result): mixed
    {
        ProgramBlock::resume();
        self::$recorder?->processes->started(running: false);

        return $result;
    }

    public static function started(mixed $process): mixed
    {
        ProgramBlock::resume();
        self::$recorder?->processes->started(running: $process !== false);

        return $process;
    }

    public static function ended(mixed $status): mixed
    {
        self::$recorder?->processes->ended();

        return $status;
    }

    private static function attributes(mixed $file, string ...$attributes): mixed
    {
        // Any other object may have a method of the same name, and a __toString() with effects.
        $path = $file instanceof SplFileInfo && ! is_a($file, 'Mockery\LegacyMockInterface') && ! $file instanceof Stub ? $file->getPathname() : $file;
        foreach (is_string($path) ? self::paths($path) : [] as $given) {
            self::$recorder?->askAttributes($given, array_values($attributes));
        }

        return $file;
    }

    private static function text(mixed $value): string
    {
        return is_scalar($value) || $value instanceof Stringable ? (string) $value : '';
    }

    /** @return list<string> */
    private static function paths(mixed $value): array
    {
        $values = array_map(static fn (mixed $one): mixed => $one instanceof Stringable ? (string) $one : $one, is_array($value) ? $value : [$value]);

        return array_values(preg_grep(self::PATH, array_filter($values, is_string(...))) ?: []);
    }
}
