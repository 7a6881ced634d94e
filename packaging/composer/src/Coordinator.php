<?php

declare(strict_types=1);

namespace Probe;

/**
 * Starts the package's probe, in one folder and with exactly the given variables.
 *
 * @internal
 */
final readonly class Coordinator
{
    /** The script is given to the shell because it may have lost its executable bit. */
    private const SHELL = '/bin/sh';

    private const SCRIPT = __DIR__.'/../bin/probe';

    /** @param  array<string, string>  $variables */
    public function __construct(private string $folder, private array $variables)
    {
        // The inner call could wait for the runner that makes it, and what it reads would go unrecorded.
        if (class_exists(Worker\Process\Server::class, false) || class_exists(Worker\Servers\IsolatedTests::class, false)) {
            throw new ProbeException('Probe cannot be called from a test or snippet that Probe itself runs. Run the code directly.');
        }
    }

    /** @param  list<string>  $arguments */
    public function capture(array $arguments, string $input = ''): Output
    {
        // Files in place of pipes, so that neither side can block the other.
        $streams = array_map(
            static fn (): mixed => tmpfile() ?: throw new ProbeException('Cannot create a file in '.sys_get_temp_dir().'. Set TMPDIR to a writable folder.'),
            range(0, 2),
        );
        if (fwrite($streams[0], $input) !== strlen($input)) {
            throw new ProbeException('Cannot write to '.sys_get_temp_dir().'. Free some space there.');
        }
        rewind($streams[0]);
        $exitCode = $this->await($arguments, $streams);
        array_map(rewind(...), $streams);

        return new Output($exitCode, (string) stream_get_contents($streams[1]), (string) stream_get_contents($streams[2]));
    }

    /**
     * Gives probe this process's terminal. With pcntl it takes the process's place, and so gets its signals too.
     *
     * @param  list<string>  $arguments
     */
    public function handOver(array $arguments): int
    {
        if (function_exists('pcntl_exec') && chdir($this->folder)) {
            pcntl_exec(self::SHELL, [self::SCRIPT, ...$arguments], $this->variables);
        }

        return $this->await($arguments, [STDIN, STDOUT, STDERR]);
    }

    /**
     * @param  list<string>  $arguments
     * @param  list<resource>  $streams
     */
    private function await(array $arguments, array $streams): int
    {
        // proc_open drops an empty value from a map, but not from a list.
        $variables = array_map(
            static fn (int|string $name, string $value): string => "$name=$value",
            array_keys($this->variables),
            $this->variables,
        );
        $process = function_exists('proc_open')
            ? proc_open([self::SHELL, self::SCRIPT, ...$arguments], $streams, $pipes, $this->folder, $variables)
            : false;
        if ($process === false) {
            throw new ProbeException('PHP cannot start a process. Take proc_open out of disable_functions, or call vendor/bin/probe.');
        }

        return proc_close($process);
    }
}
