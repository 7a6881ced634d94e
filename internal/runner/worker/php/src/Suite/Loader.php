<?php

declare(strict_types=1);

namespace Probe\Worker\Suite;

use Closure;
use PHPUnit\Framework\TestSuite;
use PHPUnit\Runner\TestSuiteLoader;
use Probe\Worker\Events\Detail;
use Probe\Worker\Events\Reporter;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Protocol\DiscoverJob;
use Probe\Worker\Protocol\Framework;
use Probe\Worker\Protocol\FrameworkJob;
use Probe\Worker\Protocol\TestFile;
use Probe\Worker\Protocol\TestsJob;
use Throwable;
use WeakMap;

/**
 * Lets the test framework build its suite from the configuration as usual, but from this job's files only,
 * and remembers which file gave which tests.
 *
 * A listing is the test framework's search of one configured folder, known by its position among them.
 */
final class Loader
{
    /** @var array<string, list<int>> every file that the configuration offered, with its listings */
    public array $offered = [];

    /** @var list<string> the folders that were searched */
    public array $folders = [];

    /** @var list<Closure> called after the bootstrap, before any test file loads */
    public array $beforeLoading = [];

    /** @var array<string, TestFile> the files to run, by path */
    public array $files;

    /** @var array<string, list<int>> the listings that have each file to load */
    private array $listings;

    private Framework $framework;

    /** @var WeakMap<object, string> */
    private WeakMap $fileOf;

    /** @var array<string, true> */
    private array $seen = [];

    /** @var array<string, true> files to load only for what they declare */
    private array $needs;

    /** @var array<string, true>|null files to leave out; null unless the job is to find all files */
    private ?array $known;

    private bool $mapping = false;

    public function __construct(Hooks $hooks, private readonly Reporter $reporter, private readonly Paths $paths, FrameworkJob $job)
    {
        $this->fileOf = new WeakMap;
        $this->assign($job);

        foreach (['PHPUnit\TextUI\TestSuiteMapper', 'PHPUnit\TextUI\XmlConfiguration\TestSuiteMapper'] as $mapper) {
            $hooks->around($mapper, 'map', $this->map(...));
        }
        $hooks->around('SebastianBergmann\FileIterator\Facade', 'getFilesAsArray', $this->search(...));
        $hooks->around(TestSuite::class, 'addTestFile', $this->add(...));
    }

    /** Says which files to load. A child of the fork server calls it again, with its own job. */
    public function assign(FrameworkJob $job): void
    {
        $this->framework = $job->framework;
        $this->files = $job instanceof TestsJob ? $job->files : [];
        $this->listings = $job instanceof TestsJob ? $job->listings : [];
        $this->needs = array_fill_keys($job instanceof TestsJob || $job instanceof DiscoverJob ? $job->needs : [], true);
        $this->known = $job instanceof DiscoverJob ? array_fill_keys($job->known, true) : null;
    }

    /** @return list<string> the files that this job has loaded */
    public function loaded(): array
    {
        return array_map(strval(...), array_keys($this->seen));
    }

    /** The file that added this class's suite or PHPT test, if it is one. */
    public function fileOf(object $test): ?string
    {
        return $this->fileOf[$test] ?? null;
    }

    /**
     * Yields each test under $suite with its file, leaving out those that the test framework's filters drop.
     *
     * @return iterable<string, object>
     */
    public function walk(TestSuite $suite, bool $filtered = true, string $file = ''): iterable
    {
        foreach ($filtered ? $suite : $suite->tests() as $test) {
            $owner = $this->fileOf($test) ?? $file;
            if ($test instanceof TestSuite) {
                yield from $this->walk($test, $filtered, $owner);
            } else {
                yield $owner => $test;
            }
        }
    }

    /** @param list<mixed> $arguments */
    private function map(Closure $original, array $arguments): object
    {
        foreach ($this->beforeLoading as $callback) {
            $callback();
        }
        $this->mapping = true;
        try {
            $suite = $original(...$arguments);
            foreach ($this->framework->outsiders as $file) {
                $suite->addTestFile($this->paths->absolute($file));
            }

            return $suite;
        } finally {
            $this->mapping = false;
        }
    }

    /**
     * @param  list<mixed>  $arguments
     * @return list<string>
     */
    private function search(Closure $original, array $arguments): array
    {
        if (! $this->mapping || $this->reporter->isLoading()) {
            return $original(...$arguments);
        }
        $listing = count($this->folders);
        $this->folders[] = $this->paths->relative($arguments[0]);

        // Searching thousands of files again would cost each fork more than its start.
        if ($this->known === null) {
            $files = array_map(strval(...), array_keys(array_filter(
                $this->listings,
                static fn (array $listings): bool => in_array($listing, $listings, true),
            )));
            $files = array_map($this->paths->absolute(...), $files);
            sort($files);

            return $files;
        }

        $files = $original(...$arguments);
        foreach ($files as $file) {
            $this->offered[$this->paths->relative($file)][] = $listing;
        }

        return $files;
    }

    /** @param list<mixed> $arguments */
    private function add(Closure $original, array $arguments, TestSuite $suite): void
    {
        if (! $this->mapping || $this->reporter->isLoading()) {
            $original(...$arguments);

            return;
        }
        $file = $this->paths->relative($arguments[0]);
        $this->offered[$file] ??= [];
        $wanted = $this->known === null ? isset($this->files[$file]) : ! isset($this->known[$file]);
        if (isset($this->seen[$file]) || ! ($wanted || isset($this->needs[$file]))) {
            return;
        }
        $this->seen[$file] = true;

        $before = count($suite->tests());
        $this->reporter->load($file);
        try {
            if ($wanted) {
                $original(...$arguments);
            } else {
                $this->declare($arguments[0]);
            }
        } catch (Throwable $error) {
            $this->reporter->problem(Detail::of($error));
        }
        $this->reporter->leave();

        foreach (array_slice($suite->tests(), $before) as $test) {
            $this->fileOf[$test] = $file;
        }
    }

    /** Loads a file without adding its tests. Pest finds a test's file by its loader's place in the trace. */
    private function declare(string $file): void
    {
        if ($this->framework->isPest) {
            (new TestSuiteLoader)->load($file);
        } else {
            self::requireOnce($file);
        }
    }

    /** Requires the file that it is given. It has no parameter, which the file would see. */
    private static function requireOnce(): void
    {
        require_once func_get_arg(0);
    }
}
