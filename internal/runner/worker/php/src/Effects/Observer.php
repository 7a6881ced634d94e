<?php

declare(strict_types=1);

namespace Probe\Worker\Effects;

use Closure;
use Illuminate\Config\Repository;
use Illuminate\Routing\RouteCollection;
use Probe\Worker\Boot\CachedSource;
use Probe\Worker\Boot\Fingerprint;
use Probe\Worker\Protocol\Slot;
use Probe\Worker\Record\ObservedInputs;
use Probe\Worker\Record\Symbol;
use Probe\Worker\Record\Watch;
use ReflectionClass;
use ReflectionFunction;

/** Runs a config or routes file, and judges it by what it does. Its text counts only for the little that leaves no trace. */
final class Observer
{
    /** What each kind of file is meant to change. */
    private const OUTPUT = ['config' => Repository::class, 'routes' => RouteCollection::class];

    /** Effects that PHP gives no way to read back. A file that is required once does not run in a second boot. */
    private const UNTRACEABLE = '/^(require_once|include_once|register_shutdown_function|register_tick_function|mt_srand|srand|pcntl_signal|pcntl_alarm|stream_context_set_default|libxml_set_\w+|class_alias)$/';

    /** Two runs can agree by luck, or within one second. In a routes file these words are most often in a closure that runs later. */
    private const UNSTEADY = '/^(time|date|gmdate|microtime|hrtime|mktime|strtotime|now|today|(mt_|array_)?rand|random(_int)?|glob)$/';

    /** Most config files use only these and PHP's own functions, and so need not run again because another's values differ. */
    private const READS_NO_CONFIG = '/^(env|\w+_path|str|pdo)$/';

    public function __construct(private readonly Fingerprint $fingerprint, private readonly Slot $slot) {}

    /**
     * @param  'config'|'routes'  $kind
     * @return array{mixed, Conduct} what the work returned, and what it did
     */
    public function observe(string $kind, string $file, Closure $work): array
    {
        $before = new ProcessState($this->fingerprint->vendor);
        $classes = [get_declared_classes(), get_declared_interfaces(), get_declared_traits()];
        $watch = Watch::over(static fn (): array => Services::askedBy($work), $this->fingerprint->root, $this->slot);
        $after = new ProcessState($this->fingerprint->vendor);

        $conduct = new Conduct;
        [$result, $conduct->services] = $watch->result;
        $isScript = fn (string $path): bool => $this->fingerprint->isOwn($path) && ! $this->fingerprint->source($path)->onlyDeclares();
        $included = [...$watch->included, ...array_intersect(array_column($watch->touched, 0), get_included_files())];
        $conduct->scripts = array_values(array_unique([realpath($file) ?: $file, ...array_filter($included, $isScript)]));
        $this->noteReads($conduct, $watch);
        $this->noteState($conduct, $after);

        $name = $this->fingerprint->paths->shorten($file);
        $change = $after->changeSince($before, self::OUTPUT[$kind]);
        $written = array_column(array_filter($watch->touched, static fn (array $touch): bool => $touch[1] === ObservedInputs::CHANGED), 0);
        $conduct->effect = match (true) {
            $change !== null => "$name changes $change",
            $written !== [] => "$name writes ".$this->fingerprint->paths->shorten($written[0]),
            default => $this->declaration($conduct, $classes) ?? $this->firstUse($conduct, self::UNTRACEABLE),
        };
        $conduct->variation = match (true) {
            $watch->startedProcess => "$name starts a process",
            ! $watch->sawFiles => "the project replaces PHP's file:// wrapper",
            default => $kind === 'config' ? $this->firstUse($conduct, self::UNSTEADY) : null,
        };

        return [$result, $conduct];
    }

    /** A class that it loaded stays loaded, so that file is no input of a later run. */
    private function noteReads(Conduct $conduct, Watch $watch): void
    {
        $loaded = array_flip(get_included_files());
        foreach ($watch->touched as [$path, $level]) {
            if ($level === ObservedInputs::LISTED) {
                $conduct->folders[] = $path;
            } elseif ($level === ObservedInputs::READ || (! isset($loaded[$path]) && ! str_starts_with($path, $this->fingerprint->vendor))) {
                $conduct->paths[] = $path;
            }
        }
        $conduct->paths = array_values(array_unique($conduct->paths));
    }

    /** It may read the static properties of a class that it uses, and all static state of the project's once it calls the project's code. */
    private function noteState(Conduct $conduct, ProcessState $state): void
    {
        $sources = array_map($this->fingerprint->source(...), $conduct->scripts);
        $names = array_merge(...array_map(static fn (CachedSource $source): array => $source->used(), $sources));
        $isUsed = static fn (string $name): bool => isset($names[Symbol::lastSegment($name)]);
        $isOwn = fn (ReflectionClass|ReflectionFunction $code): bool => $this->fingerprint->isOwn((string) $code->getFileName());
        $callsOwnCode = array_filter([
            ...array_map(static fn (string $class): object => new ReflectionClass($class), array_filter(get_declared_classes(), $isUsed)),
            ...array_map(static fn (string $function): object => new ReflectionFunction($function), array_filter(get_defined_functions()['user'], $isUsed)),
        ], $isOwn) !== [];
        foreach (Statics::all() as $name => $property) {
            $named = $isUsed($property->class) && array_filter($sources, static fn (CachedSource $source): bool => $source->names($property->class)) !== [];
            if ($named ? ! $state->isMemo($property->class, $property->name) : $callsOwnCode && $isOwn($property->getDeclaringClass())) {
                $conduct->statics[] = $name;
            }
        }
        $conduct->staticVariables = $callsOwnCode ? array_keys($state->staticVariables) : [];
        $conduct->readsGlobals = $callsOwnCode || isset($names['$globals']) || isset($names['global']);
        $isPlain = static fn (string $name): bool => preg_match(self::READS_NO_CONFIG, $name) || (function_exists($name) && (new ReflectionFunction($name))->isInternal());
        $conduct->readsConfig = array_filter(array_keys($names), $isPlain) !== array_keys($names);
    }

    /** @param list<list<string>> $before the classes, interfaces and traits that were declared */
    private function declaration(Conduct $conduct, array $before): ?string
    {
        foreach (array_merge(...array_map(array_diff(...), [get_declared_classes(), get_declared_interfaces(), get_declared_traits()], $before)) as $name) {
            $class = new ReflectionClass($name);
            if (in_array($class->getFileName(), $conduct->scripts, true)) {
                return $this->fingerprint->paths->shorten($class->getFileName()).":{$class->getStartLine()} declares a class";
            }
        }

        return null;
    }

    private function firstUse(Conduct $conduct, string $pattern): ?string
    {
        foreach ($conduct->scripts as $script) {
            foreach ($this->fingerprint->source($script)->used() as $name => $line) {
                if (preg_match($pattern, $name)) {
                    return $this->fingerprint->paths->shorten($script).":$line uses $name";
                }
            }
        }

        return null;
    }
}
