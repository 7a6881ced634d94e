<?php

declare(strict_types=1);

namespace Probe\Worker\Protocol;

use UnexpectedValueException;

/** One line from the runner: a job, with what the process that forks it must know. */
final readonly class Envelope
{
    /**
     * @param  list<string>  $forget  the cached scripts whose files have changed
     * @param  bool  $uncached  whether the job must do without the shared opcache
     * @param  int  $settled  the Unix time before which a file must have been written to be cached
     * @param  bool  $forStandby  whether the standby is to run the job, if it is still there
     */
    private function __construct(
        public FrameworkJob|SnippetJob $job,
        public Slot $slot,
        public array $forget,
        public bool $uncached,
        public int $settled,
        public bool $forStandby,
    ) {}

    /** The warm parent calls this before it forks, so a fork finds these classes loaded. */
    public static function decode(string $line): self
    {
        $fields = json_decode($line, true, flags: JSON_THROW_ON_ERROR);
        ['job' => $job, 'slot' => $slot] = $fields;

        return new self(
            match ($job['task']) {
                'tests' => new TestsJob($job),
                'discover' => new DiscoverJob($job),
                'routes' => new RoutesJob($job),
                'boot' => new BootJob($job),
                'prune' => new PruneJob($job),
                'parse' => new ParseJob($job),
                'compile' => new CompileJob($job),
                'warm' => new WarmJob($job),
                'standby' => new StandbyJob($job),
                'snippet' => new SnippetJob($job),
                default => throw new UnexpectedValueException("there is no kind of job called {$job['task']}"),
            },
            new Slot($slot['env'], $slot['umask'], $slot['open_files'], $slot['other_limits'], $slot['hooks'], $slot['scratch'], $slot['prepared'], $slot['build'], $slot['analyses']),
            $fields['forget'] ?? [],
            $fields['uncached'],
            $fields['settled'],
            $fields['for_standby'] ?? false,
        );
    }

    /** The job, for a process that is given only snippets. */
    public function snippet(): SnippetJob
    {
        return $this->job instanceof SnippetJob ? $this->job : throw new UnexpectedValueException('the job is not a snippet');
    }
}
