<?php

declare(strict_types=1);

namespace Probe\Laravel;

use Illuminate\Console\Command;
use Illuminate\Foundation\Application;
use Probe\ProbeException;
use Probe\Result;
use Probe\Settings\Conversion;
use Probe\Settings\PhpConfig;
use Probe\Settings\Template;
use Symfony\Component\Console\Attribute\AsCommand;
use Throwable;

#[AsCommand(name: 'probe:install', description: 'Write probe.yaml, with the settings of config/probe.php if there is one')]
final class InstallCommand extends Command
{
    public function handle(): int
    {
        $target = $this->laravel->basePath('probe.yaml');
        $source = $this->laravel->configPath('probe.php');
        if (file_exists($target) || is_link($target)) {
            $this->line('probe.yaml exists, and is left as it is.'.(is_file($source) ? ' To convert config/probe.php, move probe.yaml away first.' : ''));

            return self::SUCCESS;
        }

        $template = Template::bundled();
        try {
            $conversion = is_file($source) ? new Conversion(PhpConfig::read($source), $template, $this->laravel->basePath()) : null;
        } catch (Throwable $e) {
            $this->error("config/probe.php cannot be converted, so nothing was written: {$e->getMessage()}");

            return self::FAILURE;
        }
        if (! $this->create($target, $template->render($conversion?->values() ?? []))) {
            $this->error("Cannot write $target. Check the folder's permissions and free space.");

            return self::FAILURE;
        }

        $this->info('Wrote probe.yaml.');
        foreach ([...$conversion?->report() ?? [], ...$this->unreadVariables()] as $line) {
            $this->line($line);
        }
        if ($conversion !== null) {
            $refusal = $this->refusal();
            if ($refusal !== null) {
                $this->error("Probe cannot run until this is corrected. $refusal");

                return self::FAILURE;
            }
            $this->line('Probe does not read config/probe.php, so you may delete it.');
        }
        $this->line('Run the tests with vendor/bin/probe run_affected.');

        return self::SUCCESS;
    }

    /** Only probe-coord knows the values that each key takes. Listing the pipelines reads them all, and starts nothing. */
    private function refusal(): ?string
    {
        try {
            $result = Result::from(ArtisanCoordinator::of($this->laravel)->capture(['pipeline', 'list', '--json']));
        } catch (ProbeException $e) {
            $this->warn("probe.yaml is not checked. {$e->getMessage()}");

            return null;
        }

        return array_column($result->failures, 'message', 'id')['config'] ?? null;
    }

    /** Never replaces a file, and leaves no half of one. */
    private function create(string $path, string $text): bool
    {
        $file = @fopen($path, 'x');
        if ($file === false) {
            return false;
        }
        $written = @fwrite($file, $text) === strlen($text);
        fclose($file);
        if (! $written) {
            unlink($path);
        }

        return $written;
    }

    /** @return list<string> */
    private function unreadVariables(): array
    {
        /** @var Application $app the contract lacks these two methods */
        $app = $this->laravel;
        preg_match_all('/^\s*(?:export\s+)?(PROBE_\w+)\s*=/m', (string) @file_get_contents($app->environmentFilePath()), $found);

        return array_map(
            static fn (string $name): string => "$name is in {$app->environmentFile()}, where Probe does not look. Export it, or set its key in probe.yaml.",
            array_values(array_unique($found[1])),
        );
    }
}
