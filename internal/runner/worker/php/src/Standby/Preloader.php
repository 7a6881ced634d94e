<?php

declare(strict_types=1);

namespace Probe\Worker\Standby;

use Probe\Worker\Hook\Hooks;
use Probe\Worker\Hook\SourceStream;
use Probe\Worker\Process\Declarations;
use Probe\Worker\Process\Restart;
use Probe\Worker\Protocol\Channel;
use Probe\Worker\Protocol\Slot;
use Probe\Worker\Protocol\StandbyJob;
use Probe\Worker\Record\Taps;
use Throwable;

/**
 * Declares the standby's classes. No statement of the project's or of a package's runs, and no variable or setting is read.
 * So the process can do no harm, and depends on nothing but those classes' files.
 */
final class Preloader
{
    /** @var array<string, bool> whether each class can be declared, with all that it needs */
    private array $fit = [];

    /** @var list<string> the classes that are being loaded, the innermost last */
    private array $loading = [];

    /** @var list<string> the classes of which PHP has complained */
    private array $faulty = [];

    private readonly Taps $taps;

    public function __construct(private readonly StandbyJob $job, private readonly Slot $slot, private readonly Channel $channel)
    {
        $this->taps = new Taps($job->setup->vendor, $slot);
    }

    /**
     * Answers with the classes that it has left out. A test must meet the complaints that a plain run's does,
     * so after any the process ends, and the runner asks for another without those classes.
     */
    public function declareAll(): void
    {
        $names = array_filter(array_keys($this->job->classes), $this->isFit(...));
        register_shutdown_function(function (): void {
            if ($this->loading !== []) {
                $this->complain();
                $this->answer();
            }
        });
        $autoload = $this->load(...);
        spl_autoload_register($autoload);
        set_error_handler($this->complain(...));
        error_reporting(0);
        error_clear_last();
        array_map(class_exists(...), $names);
        ini_restore('error_reporting');
        restore_error_handler();
        spl_autoload_unregister($autoload);
        $this->answer();
        $declared = array_intersect_key($this->job->classes, array_flip($names));
        Preloaded::set($declared, array_diff_key($this->job->classes, $declared), new Restart($this->slot->scratch));
    }

    private function isFit(string $name): bool
    {
        $class = $this->job->classes[$name] ?? null;

        return $this->fit[$name] ??= $class !== null
            && array_filter($class->needs, $this->isFit(...)) === $class->needs
            && (isset($this->job->vetted[$name]) || $this->isPlain($class->file));
    }

    /** A fork that records, or is confined, must load a script with taps for itself. */
    private function isPlain(string $file): bool
    {
        $source = @file_get_contents($file);

        return $source !== false && Declarations::areAllOf($source) && $this->taps->in($file, $source) === null;
    }

    private function load(string $name): void
    {
        if (! ($this->fit[$name] ?? false)) {
            $this->complain();

            return;
        }
        $class = $this->job->classes[$name];
        $this->loading[] = $name;
        try {
            if ($class->hooks !== []) {
                SourceStream::requireAs($class->file, Hooks::wrapped($name, $class->file, $class->hooks, $this->slot));
            } elseif (opcache_is_script_cached($class->file)) {
                require $class->file;
            } else {
                // The process that fills opcache is not told of the compiler's warnings.
                SourceStream::requireAs($class->file, (string) file_get_contents($class->file));
            }
        } catch (Throwable) {
            $this->complain();
        }
        // No handler is told of an E_COMPILE_WARNING.
        if (error_get_last() !== null) {
            $this->complain();
            error_clear_last();
        }
        array_pop($this->loading);
    }

    private function complain(): bool
    {
        array_push($this->faulty, ...array_slice($this->loading, -1));

        return true;
    }

    /** It does not return after a complaint. */
    private function answer(): void
    {
        $this->channel->answer(['unfit' => array_keys($this->fit, false, true), 'faulty' => $this->faulty]);
        if ($this->faulty !== []) {
            posix_kill((int) getmypid(), SIGKILL);
        }
    }
}
