<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

/** Sends events to the runner, one JSON object a line, on a descriptor that tests do not use. */
final class Channel
{
    private const ANNOUNCE_MICROS = 100_000;

    /** @var resource|null */
    private mixed $stream = null;

    /** Whether to wait after a test's start, so that the news outlives a runner that the test kills. */
    public bool $announces = false;

    private int $owner;

    private int $epoch;

    public function __construct()
    {
        $this->adopt();
    }

    /** Makes this process the one that speaks for the job. */
    public function adopt(): void
    {
        $this->owner = (int) getmypid();
        $this->epoch = hrtime(true);
    }

    /** @param array<string, mixed> $fields */
    public function send(string $event, array $fields = []): void
    {
        // A process that a test forked must not speak for the job.
        if (getmypid() !== $this->owner) {
            return;
        }
        if (! is_resource($this->stream)) {
            $this->stream = fopen('php://fd/4', 'w');
        }
        $line = json_encode(
            ['event' => $event, 'us' => intdiv(hrtime(true) - $this->epoch, 1000)] + $fields,
            JSON_INVALID_UTF8_SUBSTITUTE | JSON_UNESCAPED_SLASHES | JSON_PARTIAL_OUTPUT_ON_ERROR,
        );
        // The leading break ends any line that a killed process left unfinished.
        fwrite($this->stream, "\n$line\n");
        $this->announces && $event === 'start' && usleep(self::ANNOUNCE_MICROS);
    }
}
