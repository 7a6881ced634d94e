<?php

declare(strict_types=1);

namespace Probe\Worker\Suite;

use Probe\Worker\Hook\SourceStream;
use Probe\Worker\Process\Declarations;
use Probe\Worker\Process\WarmUp;
use Probe\Worker\Protocol\Channel;
use Probe\Worker\Protocol\CompileJob;
use RuntimeException;
use Throwable;

/** Loads classes to learn whether they compile and link without a complaint. No statement of the project's runs. */
final class Compilation
{
    /** @var array<string, string> the name of each file that was asked about, by its real path */
    private array $names = [];

    /** @var array<string, string> the hash of each that has loaded */
    private array $loaded = [];

    /** @var array<string, true> the files of which PHP has complained */
    private array $faulty = [];

    /** @var list<string> those whose turn has ended well */
    private array $passed = [];

    private int $tried = 0;

    public static function answer(CompileJob $job, Channel $channel): never
    {
        $compilation = new self;
        // A fatal error ends the process. The runner then asks another about the files that are left.
        register_shutdown_function(static fn (): null => $compilation->report($channel));
        $compilation->run($job);
        exit(0);
    }

    private function run(CompileJob $job): void
    {
        $files = array_map(static fn (string $name): string => (string) realpath($job->setup->paths->absolute($name)), $job->scripts);
        $this->names = array_combine($files, $job->scripts);
        $composer = WarmUp::autoloader($job->setup->vendor);
        spl_autoload_register(function (string $class) use ($composer): void {
            $file = (string) realpath((string) $composer->findFile($class));
            if (isset($this->names[$file])) {
                $this->load($file);
            }
        }, prepend: true);
        error_reporting(0);
        set_error_handler(fn (int $level, string $message, string $file): bool => $this->faulty[$file] = true);
        foreach ($files as $file) {
            $this->tried++;
            try {
                $this->load($file);
                $this->passed[] = $file;
            } catch (Throwable) {
                continue;
            }
        }
    }

    /** It does without opcache, which keeps the compiler's warnings from the process that fills it. */
    private function load(string $file): void
    {
        if (isset($this->loaded[$file])) {
            return;
        }
        // This may be the parent of a class that has just compiled, whose warning is about to be cleared.
        $earlier = error_get_last();
        if ($earlier !== null) {
            $this->faulty[$earlier['file']] = true;
        }
        $source = (string) file_get_contents($file);
        if (! Declarations::areAllOf($source)) {
            throw new RuntimeException("$file does more than declare classes");
        }
        error_clear_last();
        SourceStream::requireAs($file, $source);
        // No handler is told of an E_COMPILE_WARNING.
        if (error_get_last() !== null) {
            $this->faulty[$file] = true;
        }
        $this->loaded[$file] = hash('xxh128', $source);
    }

    private function report(Channel $channel): null
    {
        $clean = [];
        foreach (array_diff($this->passed, array_keys($this->faulty)) as $file) {
            $clean[$this->names[$file]] = $this->loaded[$file];
        }
        $channel->answer(['clean' => (object) $clean, 'tried' => $this->tried]);

        return null;
    }
}
