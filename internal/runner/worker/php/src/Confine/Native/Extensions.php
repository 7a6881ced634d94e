<?php

declare(strict_types=1);

namespace Probe\Worker\Confine\Native;

use Probe\Worker\Confine\Attempt;
use Probe\Worker\Confine\Outbound;
use ReflectionExtension;
use Throwable;

/** Tells which of this PHP's functions and classes belong to an extension that Probe does not know, and so may do anything. */
final class Extensions
{
    /** These only compute, watch the process, or use PHP's streams. */
    private const HARMLESS = 'apc apcu ast bcmath brotli calendar ctype date decimal dom ds enchant exif fileinfo filter gettext gmp hash iconv igbinary intl'
        .' json lexbor libxml lz4 lzf mailparse maxminddb mbstring mcrypt msgpack mysqlnd pcre protobuf psr random reflection session simplexml snappy sodium spl'
        .' sysvsem tidy timezonedb tokenizer uri uuid xml xmlreader xmlwriter xsl yaml zlib zstd'
        .' blackfire datadog-profiling ddtrace excimer herd newrelic opentelemetry pcov spx tideways xdebug xhprof zend_opcache';

    /** What these can change has a tap in Record\CallSites, or a stand-in or a refusal in this folder. So have PDO's drivers. */
    private const WATCHED = 'bz2 core curl dba gd imagick mongodb mysqli oci8 odbc openssl pcntl pdo pgsql phar posix readline sockets sqlite3 sqlsrv standard zip';

    /** Functions of those extensions for which there is nothing but to refuse them. */
    private const UNWATCHED = ['pcntl_exec' => 'pcntl', 'mb_send_mail' => 'mbstring'];

    private static ?self $loaded = null;

    /** A pattern that any script matches which uses one by its name. */
    public readonly string $uses;

    /** A pattern that any script matches which has the name of one as a value. */
    public readonly string $mentions;

    /** @var array<string, string> the extension of each, by its name in lower case */
    private array $functions = [];

    /** @var array<string, string> */
    private array $classes = [];

    private function __construct()
    {
        $known = explode(' ', self::HARMLESS.' '.self::WATCHED);
        $classes = [];
        foreach (get_loaded_extensions() as $name) {
            if (in_array(strtr(strtolower($name), ' ', '_'), $known, true) || stripos($name, 'pdo_') === 0) {
                continue;
            }
            $extension = new ReflectionExtension($name);
            $this->functions += array_fill_keys(array_map(strtolower(...), array_keys($extension->getFunctions())), $name);
            foreach ($extension->getClassNames() as $class) {
                if (! is_a($class, Throwable::class, true)) {
                    $this->classes[strtolower($class)] = $name;
                    $classes[] = $class;
                }
            }
        }
        // An extension's names mostly share their first word, which keeps the patterns short.
        $functions = self::anyOf([...preg_replace('/([_\\\\]).*/', '$1', array_keys($this->functions)) ?: [], ...array_keys(self::UNWATCHED)]);
        $this->functions += self::UNWATCHED;
        $classes = self::anyOf(preg_replace('/\\\\.*/', '', $classes) ?: []);
        $this->uses = "/(?<![\\w$])(?<!->)(?<!::)(?:$functions"."[\\w\\\\]*\\s*\\(|(?:new|extends|use)\\s+\\\\?$classes\\b|$classes::\\w+\\s*\\()/i";
        $this->mentions = "/['\"]\\\\*$classes"."['\"\\\\]|\\b$classes::class/";
    }

    public static function loaded(): self
    {
        return self::$loaded ??= new self;
    }

    public function hasFunction(string $name): bool
    {
        return isset($this->functions[strtolower($name)]);
    }

    public function hasClass(string $name): bool
    {
        return isset($this->classes[strtolower($name)]);
    }

    /** Throws if the function or class is one of them, and may not be used. */
    public function admit(string $name): void
    {
        $name = strtolower($name);
        $extension = $this->functions[$name] ?? $this->classes[$name] ?? null;
        if ($extension !== null) {
            Outbound::check(Attempt::service("the extension $extension", $name));
        }
    }

    /** @param array<string> $words */
    private static function anyOf(array $words): string
    {
        return $words === [] ? '(?!)' : '(?:'.implode('|', array_map(static fn (string $word): string => preg_quote($word, '/'), array_unique($words))).')';
    }
}
