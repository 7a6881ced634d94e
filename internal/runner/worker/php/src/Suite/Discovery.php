<?php

declare(strict_types=1);

namespace Probe\Worker\Suite;

use Closure;
use PHPUnit\Event\TestSuite\TestSuiteBuilder;
use PHPUnit\Framework\TestCase;
use PHPUnit\Framework\TestSuite;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Protocol\Channel;
use ReflectionClass;
use ReflectionFunction;

/** Stops the test framework just before its first test and reports what it was about to run. */
final class Discovery
{
    private const SHARED_STATE = '/(Before|After)Class|\b(before|after)All\b|RunClassInSeparateProcess|\bstatic\s+([?\w\\\\|]+\s+)?\$|::\$|\$GLOBALS|\bglobal\s+\$|^\$\w+\s*=/im';

    private const CONFIGURES_PEST = '/->\s*in\s*\(|\bexpect\(\)\s*->\s*(extend|intercept|pipe)\b/';

    /** @var list<string> */
    private array $boot = [];

    /** @var array<string, bool> */
    private array $sharing = [];

    public function __construct(Hooks $hooks, private readonly Loader $loader, private readonly Paths $paths, private readonly Channel $channel, private readonly bool $pest)
    {
        $loader->beforeLoading[] = function (): void {
            $this->boot = $this->ownFiles(get_included_files());
        };
        $hooks->around(TestSuite::class, 'run', $this->report(...));
        $hooks->around(TestSuiteBuilder::class, 'from', self::describeWithoutTests(...), required: false);
    }

    /**
     * Describing each test for PHPUnit's events costs twice as much as loading it, and none is going to run.
     *
     * @param  list<mixed>  $arguments
     */
    private static function describeWithoutTests(Closure $original, array $arguments): mixed
    {
        $arguments[0] = clone $arguments[0];
        $arguments[0]->setTests([]);

        return $original(...$arguments);
    }

    /** @param list<mixed> $arguments */
    private function report(Closure $original, array $arguments, TestSuite $root): never
    {
        $files = [];
        foreach ($this->loader->offered as $file => $listings) {
            $files[$file] = ['path' => (string) $file, 'listings' => $listings, 'tests' => 0];
        }
        foreach ($this->loader->walk($root) as $file => $test) {
            $files[$file]['tests']++;
        }

        $classes = [];
        foreach ($this->loader->walk($root, filtered: false) as $file => $test) {
            if ($test instanceof TestCase && ! isset($classes[$file][$test::class])) {
                $classes[$file][$test::class] = true;
                $files[$file]['sources'] = $this->ownFiles($this->sources(new ReflectionClass($test)));
                $files[$file]['whole'] = count($classes[$file]) > 1 || $this->sharesState([$file, ...$files[$file]['sources']]);
            }
            if (Identity::requires($test) !== []) {
                $files[$file]['whole'] = true;
            }
            foreach (Identity::requires($test) as $target) {
                $class = strtolower(ltrim((string) strstr($target, '::', true), '\\'));
                if ($class !== strtolower($test::class) && ! in_array($class, $files[$file]['depends'] ?? [], true)) {
                    $files[$file]['depends'][] = $class;
                }
            }
        }
        foreach ($this->pest ? $this->loader->loaded() : [] as $file) {
            $files[$file]['shared'] = (bool) preg_match(self::CONFIGURES_PEST, (string) file_get_contents($this->paths->absolute($file)));
        }
        foreach ($this->declarations() as $name => $declaredIn) {
            $file = $this->paths->relative($declaredIn);
            if (isset($files[$file])) {
                $files[$file]['declares'][] = $name;
            }
        }

        $this->channel->answer([
            'files' => array_values($files),
            'folders' => $this->loader->folders,
            'boot' => $this->boot,
        ]);
        exit(0);
    }

    /**
     * Whether a file's tests may rest on each other, through a class-level hook or a static.
     *
     * @param  list<string>  $sources
     */
    private function sharesState(array $sources): bool
    {
        foreach ($sources as $source) {
            $path = $this->paths->absolute($source);
            $this->sharing[$source] ??= is_file($path) && preg_match(self::SHARED_STATE, (string) file_get_contents($path));
            if ($this->sharing[$source]) {
                return true;
            }
        }

        return false;
    }

    /** @return iterable<string, string> each user class and function(), in lower case, with its file */
    private function declarations(): iterable
    {
        foreach ([...get_declared_classes(), ...get_declared_interfaces(), ...get_declared_traits()] as $name) {
            $class = new ReflectionClass($name);
            if ($class->isUserDefined() && ! $class->isAnonymous()) {
                yield strtolower($name) => (string) $class->getFileName();
            }
        }
        foreach (get_defined_functions()['user'] as $name) {
            yield "$name()" => (string) (new ReflectionFunction($name))->getFileName();
        }
    }

    /**
     * @param  ReflectionClass<object>  $class
     * @return list<string> the files of a class, its parents and its traits, which decide what tests it has
     */
    private function sources(ReflectionClass $class): array
    {
        $files = [(string) $class->getFileName()];
        foreach (array_filter([$class->getParentClass(), ...array_values($class->getTraits())]) as $part) {
            array_push($files, ...$this->sources($part));
        }

        return $files;
    }

    /**
     * @param  list<string>  $files
     * @return list<string> those that are neither a package's nor Probe's
     */
    private function ownFiles(array $files): array
    {
        $foreign = [dirname((string) (new ReflectionClass(\Composer\Autoload\ClassLoader::class))->getFileName(), 2).'/', dirname(__DIR__, 2).'/'];
        $own = array_filter($files, static fn (string $file): bool => ! str_starts_with($file, $foreign[0]) && ! str_starts_with($file, $foreign[1]));

        return array_values(array_unique(array_map($this->paths->relative(...), $own)));
    }
}
