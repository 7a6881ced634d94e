<?php

declare(strict_types=1);

namespace Probe;

/** The JSON result of a call. Objects in its value are associative arrays. */
final readonly class Result
{
    /**
     * @param  'passed'|'failed'|'error'|'unsupported'  $status
     * @param  list<array{id: string, message: string}>  $failures
     * @param  string|null  $run  The id for `get_failures --run`, unless the snippet passed.
     */
    public function __construct(
        public string $status,
        public int $durationMs,
        public array $failures,
        public mixed $value,
        public ?string $run,
    ) {
    }

    /** @internal */
    public static function from(Output $output): self
    {
        $result = json_decode($output->stdout, true, 4096);
        if (! is_array($result) || ! isset($result['status'], $result['duration_ms'], $result['failures'])) {
            throw new ProbeException(trim("Probe ended with code $output->exitCode and no result. $output->stderr"));
        }

        return new self($result['status'], $result['duration_ms'], $result['failures'], $result['value'] ?? null, $result['run'] ?? null);
    }

    public function passed(): bool
    {
        return $this->status === 'passed';
    }
}
