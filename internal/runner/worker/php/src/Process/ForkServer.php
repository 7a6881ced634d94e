<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

use Probe\Worker\Protocol\Channel;
use Probe\Worker\Protocol\TestsJob;
use Probe\Worker\Record\Recorder;
use Probe\Worker\Standby\PackageClass;
use Probe\Worker\Suite\ClassFiles;
use ReflectionClass;
use Throwable;
use UnexpectedValueException;

/**
 * Recording needs a fork for each test file, and mutation one for each mutant. The fork server has started the test framework, up to
 * the project's bootstrap, and has loaded the packages' classes that such forks use. It then parks, and they share that work.
 */
final class ForkServer
{
    /** @var list<string> */
    private array $declared = [];

    /** How many scripts the server had loaded when it parked. */
    private int $included = 0;

    /** @param string $vendor how the path of each script of a package begins */
    public function __construct(
        private readonly Channel $channel,
        private readonly ScriptCache $cache,
        private readonly ?Recorder $recorder,
        private readonly string $vendor,
    ) {}

    /**
     * Returns only in a child, with the job that it is to run.
     *
     * @param  list<string>  $classes
     */
    public function serve(array $classes): TestsJob
    {
        $raised = $this->load($classes);
        ClassFiles::mapDeclared();
        $this->recorder?->report();
        $scripts = $this->cache->takeNewScripts();
        $levels = [$raised, $this->cache->missedCompileWarning(FileCache::withoutRestored($scripts))];
        $this->declared = Declarations::soFar();
        $this->channel->declared([], $this->newPackageScripts());
        $this->included = count(get_included_files());
        $this->channel->parked($scripts, max($levels));

        $request = (new Server($this->cache, parked: true))->awaitRequest(fork: true);
        $job = $request->job;
        if (! $job instanceof TestsJob) {
            throw new UnexpectedValueException('the fork server runs only tests');
        }
        Environment::takeLimits($request->slot);
        $this->channel->adopt();
        $this->recorder?->startAfresh($this->cache->needingTaps());

        return $job;
    }

    /** Names the packages' classes and scripts that a job had to load itself. */
    public function report(): void
    {
        $classes = [];
        foreach (array_diff(Declarations::soFar(), $this->declared) as $name) {
            $class = new ReflectionClass($name);
            $file = (string) $class->getFileName();
            if ($class->name === $name && str_starts_with($file, $this->vendor) && str_ends_with($file, "/{$class->getShortName()}.php")) {
                $classes[$name] = array_filter((array) PackageClass::of($class));
            }
        }
        $this->channel->declared($classes, $this->newPackageScripts());
    }

    /** @return list<string> */
    private function newPackageScripts(): array
    {
        return array_values(array_filter(array_slice(get_included_files(), $this->included), fn (string $script): bool => str_starts_with($script, $this->vendor)));
    }

    /**
     * @param  list<string>  $classes
     * @return ''|'deprecation'|'warning' the worst that loading them raised, which no test will now see
     */
    private function load(array $classes): string
    {
        $levels = 0;
        set_error_handler(static function (int $level) use (&$levels): bool {
            $levels |= $level;

            return true;
        });
        try {
            array_map(class_exists(...), $classes);
        } catch (Throwable) {
            $levels |= E_WARNING;
        }
        restore_error_handler();

        return match (true) {
            $levels === 0 => '',
            ($levels & ~(E_DEPRECATED | E_USER_DEPRECATED)) === 0 => 'deprecation',
            default => 'warning',
        };
    }
}
