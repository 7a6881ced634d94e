<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

use Probe\Worker\Protocol\Slot;
use ReflectionClass;

/**
 * The methods that a process has looked for by a computed name, and the classes whose methods it has listed. With
 * these, an added or removed method selects only the tests that could have found it. The tapped packages stay
 * out of opcache, so only a fork server, which compiles them once for many forks, keeps this account.
 *
 * @phpstan-type Account array{asked: array<string, true>, listed: array<string, true>, complete: bool}
 */
final class Lookups
{
    /** Eloquent lists a model's methods only to find those that an outline keeps in the shape. */
    private const ELOQUENT = '/^Illuminate\\\\Database\\\\Eloquent\\\\Model::(getMutatorMethods|getAttributeMarkedMutatorMethods|bootTraits)$/';

    /** @var array<string, true> in lower case */
    private array $asked = [];

    /** @var array<string, true> the files that declare the listed methods */
    private array $listed = [];

    /** @var array<string, true> the scripts that are known to run with their taps, or to need none */
    private array $followed = [];

    private bool $complete = true;

    private readonly Analyses $cache;

    public function __construct(private readonly string $vendor, Slot $slot)
    {
        $this->cache = new Analyses($slot, 'lookups', [LookupSites::class]);
    }

    /**
     * Composer includes these by their paths, so opcache would serve them without taps.
     *
     * @return list<string>
     */
    public function helperScripts(): array
    {
        $list = "{$this->vendor}composer/autoload_files.php";
        $scripts = array_filter(array_map(realpath(...), is_file($list) ? require $list : []));

        return array_values(array_filter($scripts, $this->needsTaps(...)));
    }

    /** Whether the script must not be served as it is. It must be called on PHP's own file:// wrapper. */
    public function needsTaps(string $file): bool
    {
        $needs = $this->sitesIn($file, (string) @file_get_contents($file), own: false) !== null;
        if (! $needs) {
            $this->followed[$file] = true;
        }

        return $needs;
    }

    /** The script with its taps, or null if it needs none. */
    public function rewrite(string $file, string $source): ?string
    {
        $sites = $this->sitesIn($file, $source, own: ! str_starts_with($file, $this->vendor));
        $this->followed[$file] = true;
        $this->complete = $this->complete && ($sites->isComplete ?? true);

        return $sites?->source;
    }

    public function ask(string $method): void
    {
        $this->asked[strtolower($method)] = true;
    }

    /** @param ReflectionClass<object> $class */
    public function list(ReflectionClass $class): void
    {
        $caller = debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS, 3)[2] ?? [];
        if (preg_match(self::ELOQUENT, ($caller['class'] ?? '').'::'.($caller['function'] ?? ''))) {
            return;
        }
        for ($each = $class; $each !== false; $each = $each->getParentClass()) {
            $this->listed += array_fill_keys(Symbol::filesOf($each), true);
        }
    }

    public function listAny(): void
    {
        $this->complete = false;
    }

    /**
     * It must be called on PHP's own file:// wrapper.
     *
     * @return Account all so far
     */
    public function account(): array
    {
        foreach (array_diff(preg_grep('#^(/|phar://)#', get_included_files()) ?: [], array_keys($this->followed)) as $file) {
            $this->complete = $this->complete && ! $this->needsTaps($file);
        }
        $this->askForBuiltIns();
        $asked = preg_grep('/^[a-z_]\w*$/D', array_keys($this->asked)) ?: [];

        return ['asked' => array_fill_keys($asked, true), 'listed' => $this->listed, 'complete' => $this->complete];
    }

    /** @param Account $account */
    public function replay(array $account): void
    {
        $this->asked += $account['asked'];
        $this->listed += $account['listed'];
        $this->complete = $this->complete && $account['complete'];
    }

    /** PHP's own classes have no file in which to find the methods that a class of the project could override. */
    private function askForBuiltIns(): void
    {
        foreach ([...get_declared_classes(), ...get_declared_interfaces()] as $name) {
            $file = (new ReflectionClass($name))->getFileName();
            if ($file === false || str_starts_with($file, $this->vendor)) {
                continue;
            }
            foreach ([...class_parents($name) ?: [], ...class_implements($name) ?: []] as $ancestor) {
                $class = new ReflectionClass($ancestor);
                array_map($this->ask(...), $class->isInternal() ? array_column($class->getMethods(), 'name') : []);
            }
        }
    }

    private function sitesIn(string $file, string $source, bool $own): ?LookupSites
    {
        return str_starts_with($file, dirname(__DIR__, 2)) ? null : $this->cache->of($own)->get($source, static fn (): ?LookupSites => LookupSites::in($source, $own));
    }
}
