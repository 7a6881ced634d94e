<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

use Closure;
use Probe\Worker\Protocol\Slot;
use RuntimeException;

/** What one piece of work did outside the process. It can be taken in any fork, with or without the recorder. */
final class Watch
{
    /** What the work returned. */
    public mixed $result = null;

    /** @var list<array{string, int}> each path that it touched, with one of ObservedInputs's levels */
    public array $touched = [];

    /** @var list<string> the scripts that it was the first in this process to include */
    public array $included = [];

    /** @var list<string> the content hashes of the files with markers in which it entered a body */
    public array $entered = [];

    public bool $startedProcess = false;

    /** False if the project has a file:// wrapper of its own, so that $touched says nothing. */
    public bool $sawFiles = true;

    public static function over(Closure $work, string $root, Slot $slot): self
    {
        $watch = new self;
        $recording = FileStream::observed() !== null;
        $observed = FileStream::observed() ?? ObservedInputs::of($root, $slot);
        $watch->sawFiles = $recording || self::filesAreNative();
        $installs = ! $recording && $watch->sawFiles;
        [$scripts, $childWork] = [count(get_included_files()), self::childWork()];
        if ($installs) {
            FileStream::install($observed);
        }
        $observed->startTrace();
        try {
            [$watch->result, $watch->entered] = Entered::one()->during($work);
        } finally {
            $watch->touched = $observed->endTrace();
            // A mutant that was loaded meanwhile needs the wrapper to stay.
            if ($installs && FileStream::$gate === null) {
                FileStream::uninstall();
            }
        }
        $watch->included = array_slice(get_included_files(), $scripts);
        $watch->startedProcess = self::childWork() !== $childWork;

        return $watch;
    }

    /** A count that grows whenever a child process ends, since each has touched a page of memory. */
    public static function childWork(): int
    {
        return getrusage(1)['ru_minflt'] ?? throw new RuntimeException('cannot read what child processes have used');
    }

    private static function filesAreNative(): bool
    {
        return stream_get_meta_data(fopen(__FILE__, 'r') ?: throw new RuntimeException('cannot open '.__FILE__))['wrapper_type'] === 'plainfile';
    }
}
