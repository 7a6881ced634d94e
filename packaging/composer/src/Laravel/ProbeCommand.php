<?php

declare(strict_types=1);

namespace Probe\Laravel;

use Illuminate\Contracts\Foundation\Application;
use Probe\ProbeException;
use Symfony\Component\Console\Attribute\AsCommand;
use Symfony\Component\Console\Command\Command;
use Symfony\Component\Console\Input\ArgvInput;
use Symfony\Component\Console\Input\InputArgument;
use Symfony\Component\Console\Input\InputInterface;
use Symfony\Component\Console\Output\OutputInterface;

#[AsCommand(name: 'probe', description: 'Run tests, a snippet or a check with Probe')]
final class ProbeCommand extends Command
{
    private const NO_VERDICT = 2;

    public function __construct(private readonly Application $app)
    {
        parent::__construct();
        $this->addArgument('arguments', InputArgument::IS_ARRAY, 'The arguments of vendor/bin/probe');
        $this->setHelp('`php artisan probe help` lists the commands, and `php artisan probe help COMMAND` the flags of one.');
    }

    /** Replaces the parent's parsing, since only probe-coord knows the flags. */
    public function run(InputInterface $input, OutputInterface $output): int
    {
        try {
            $arguments = RawArguments::of($input);
            $coordinator = ArtisanCoordinator::of($this->app);
            // Any other input comes from Artisan::call(), whose caller must live on.
            if ($input::class === ArgvInput::class) {
                return $coordinator->handOver($arguments);
            }
            $ended = $coordinator->capture($arguments);
            $output->write($ended->stdout === '' ? $ended->stderr : $ended->stdout, false, OutputInterface::OUTPUT_RAW);

            return $ended->exitCode;
        } catch (ProbeException $e) {
            $result = ['status' => 'error', 'duration_ms' => 0, 'failures' => [['id' => 'unsupported', 'message' => $e->getMessage()]]];
            $output->writeln(json_encode($result, JSON_UNESCAPED_SLASHES | JSON_INVALID_UTF8_SUBSTITUTE | JSON_THROW_ON_ERROR), OutputInterface::OUTPUT_RAW);

            return self::NO_VERDICT;
        }
    }
}
