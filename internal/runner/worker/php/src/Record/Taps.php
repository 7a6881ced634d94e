<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

use Probe\Worker\Confine\Native\Extensions;
use Probe\Worker\Confine\Native\Rewriter;
use Probe\Worker\Protocol\Slot;

/** Gives a fork that records, or is confined, each script with its calls tapped, and works that out once for each content. */
final class Taps
{
    /** The test framework and Composer search only for what a record has anyway: the configuration, tests and classes. */
    private const FRAMEWORK = '#^(phpunit|sebastian|composer|pestphp)/#';

    private readonly string $vendor;

    private readonly Analyses $sites;

    private readonly Analyses $confined;

    /** @param string $vendor the absolute path of Composer's folder */
    public function __construct(string $vendor, Slot $slot)
    {
        $this->confined = new Analyses($slot, 'confined');
        $this->sites = new Analyses($slot, 'taps', [CallSites::class]);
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
        if (str_starts_with($file, dirname(__DIR__, 2))) {
            return null;
        }
        $own = ! str_starts_with($file, $this->vendor);
        $searches = $own || ! preg_match(self::FRAMEWORK, substr($file, strlen($this->vendor)));
        $content = (int) $searches.Extensions::loaded()->uses.$source;

        return $this->sites->of($own)->get($content, static fn (): ?CallSites => CallSites::in($source, $searches, $own));
    }

    /** The script as Rewriter has it for confined code, or null if that is the same. It too must be called on PHP's own wrapper. */
    public function confine(string $file, string $source): ?string
    {
        if (str_starts_with($file, dirname(__DIR__, 2))) {
            return null;
        }
        $own = ! str_starts_with($file, $this->vendor);

        return $this->confined->of($own)->get(Extensions::loaded()->uses.$source, static fn (): ?string => Rewriter::rewrite($source, $own));
    }
}
