<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

/** The call, such as `is_file()`, for which PHP asks FileStream for a stat. PHP does not name it, so it comes from the backtrace. */
final readonly class StatCall
{
    /**
     * Calls that tell no more of a PHP file than that it is there. Any other file's content counts, since
     * an extension may go on to read it, and PHP may give its size from the same stat.
     */
    private const KIND_ONLY = [
        'file_exists' => 1, 'is_file' => 1, 'is_dir' => 1, 'is_link' => 1, 'is_readable' => 1,
        'isFile' => 1, 'isDir' => 1, 'isLink' => 1, 'isReadable' => 1, 'hasChildren' => 1, 'getType' => 1,
    ];

    /** PHP answers these from the mode for a wrapper, and from the kernel otherwise. */
    private const ACCESS = [
        'is_readable' => ['is_readable', 0444], 'isReadable' => ['is_readable', 0444],
        'is_writable' => ['is_writable', 0222], 'is_writeable' => ['is_writable', 0222], 'isWritable' => ['is_writable', 0222],
        'is_executable' => ['is_executable', 0111], 'isExecutable' => ['is_executable', 0111],
    ];

    /** The name of the function or method. */
    public string $function;

    /** Whether PHP's own wrapper would answer it from the kernel, and cache nothing. */
    public bool $isAccessCheck;

    /** @param array<string, mixed> $frame the call's frame in a backtrace */
    public function __construct(private array $frame)
    {
        $this->function = $frame['function'] ?? '';
        $this->isAccessCheck = $this->function === 'file_exists' || isset(self::ACCESS[$this->function]);
    }

    public static function isRoot(): bool
    {
        return function_exists('posix_getuid') && posix_getuid() === 0;
    }

    /** Composer asks for hundreds of scripts, each of which it then includes. No loop waits for one of those. */
    public function isOfAutoloader(): bool
    {
        return str_ends_with($this->frame['file'] ?? '', '/composer/ClassLoader.php');
    }

    /** Whether the caller learns no more than that the path is there, and what kind of thing it is. */
    public function tellsOnlyKindOf(string $path): bool
    {
        return isset(self::KIND_ONLY[$this->function]) && (str_ends_with($path, '.php') || self::findsView());
    }

    /** PHPUnit checks once that it can capture the error log in a temporary file, which goes with the test. Version 12 does so for every test. */
    public function isOfErrorLog(): bool
    {
        return $this->function === 'is_writable' && preg_match('#/Framework/TestCase(/ErrorLogCapture)?\.php$#D', $this->frame['file'] ?? '');
    }

    /** Monolog checks that the day's log is there, and goes straight on to write to it. Other runners add to it all the time. */
    public function isOfLogRotation(): bool
    {
        return str_ends_with($this->frame['file'] ?? '', '/Monolog/Handler/RotatingFileHandler.php');
    }

    /**
     * PHP may answer a later check of access from this stat too, and does not treat root as the owner of a wrapper's files.
     * It must be called on PHP's own wrapper.
     *
     * @param  array<int|string, int>  $stat
     * @return array<int|string, int>
     */
    public function forAccessChecks(array $stat, string $path, ?ObservedInputs $observed): array
    {
        if ($stat['uid'] !== 0 && self::isRoot() && ! in_array($this->function, ['stat', 'lstat', 'fileowner', 'getOwner'], true)) {
            $stat['uid'] = 0;
        }
        [$check, $bits] = self::ACCESS[$this->function] ?? [null, 0];
        $allowed = $check === null ? null : $check($path);
        if ($allowed !== null && $allowed !== (bool) ($stat['mode'] & $bits & 0700)) {
            $stat['mode'] = $allowed ? $stat['mode'] | $bits : $stat['mode'] & ~$bits;
            $observed?->doubt();
        }

        return $stat;
    }

    /** Inertia has Laravel's view finder check that a page is there, and never opens it. Hooks add frames in between. */
    private static function findsView(): bool
    {
        return in_array('findInPaths', array_column(debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS, 13), 'function'), true);
    }
}
