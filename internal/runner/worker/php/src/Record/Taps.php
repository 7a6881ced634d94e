<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

use Probe\Worker\Confine\Native\Extensions;
use Probe\Worker\Confine\Native\Rewriter;

/** Gives a fork that records, or is confined, each script with its calls tapped, and works that out once for each content. */
final class Taps
{
    /** The test framework and Composer search only for what a record has anyway: the configuration, tests and classes. */
    private const FRAMEWORK = '#^(phpunit|sebastian|composer|pestphp)/#';

    private readonly string $vendor;

    /** @param string $vendor the absolute path of Composer's folder */
    public function __construct(string $vendor, private readonly string $cacheDir)
    {
        $this->vendor = realpath($vendor).'/';
    }

    /** The script with its taps, in the form that FileStream::$rewrite gives it. */
    public function rewrite(string $file, string $source): ?string
    {
        return $this->in($file, $source)?->source;
    }

    /** Null if the script needs none. It must be called on PHP's own file:// wrapper. */
    public function in(string $file, string $source): ?CallSites
    {
        $own = ! str_starts_with($file, $this->vendor);
        if (str_starts_with($file, dirname(__DIR__, 2)) || ! CallSites::mayBeIn($source, $own)) {
            return null;
        }
        $searches = $own || ! preg_match(self::FRAMEWORK, substr($file, strlen($this->vendor)));
        $cached = "$this->cacheDir/taps-".hash('xxh128', (int) $searches.(int) $own.Extensions::loaded()->uses.$source);
        if (! is_file($cached)) {
            file_put_contents("$cached.new", serialize(CallSites::in($source, $searches, $own)));
            rename("$cached.new", $cached);
        }

        return unserialize((string) file_get_contents($cached), ['allowed_classes' => [CallSites::class]]);
    }

    /** The script as Rewriter has it for confined code, or null if that is the same. It too must be called on PHP's own wrapper. */
    public function confine(string $file, string $source): ?string
    {
        $own = ! str_starts_with($file, $this->vendor);
        if (str_starts_with($file, dirname(__DIR__, 2)) || ! Rewriter::mayApplyTo($source, $own)) {
            return null;
        }
        $cached = "$this->cacheDir/confined-".hash('xxh128', (int) $own.Extensions::loaded()->uses.$source);
        if (! is_file($cached)) {
            file_put_contents("$cached.new", Rewriter::rewrite($source, $own) ?? '');
            rename("$cached.new", $cached);
        }

        return file_get_contents($cached) ?: null;
    }
}
