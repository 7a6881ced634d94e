<?php

declare(strict_types=1);

namespace Probe\Worker\Confine;

use Probe\Worker\Protocol\Channel;
use Probe\Worker\Protocol\Slot;
use Probe\Worker\Record\FileStream;

/** Asks the runner, which has the only rules for that, whether a command line changes nothing. It replies through a file, so that an isolated test's process can ask too. */
final class Commands
{
    /** A runner that has not replied by then is taken to have said no. */
    private const WAIT_SECONDS = 30;

    private const POLL_MICROS = 200;

    /** @var array<string, bool> the replies so far, by command line */
    private array $replies = [];

    public function __construct(private readonly Slot $slot) {}

    public function changesNothing(string $line): bool
    {
        // JSON cannot carry other bytes, so the runner would judge another line.
        return $this->replies[$line] ??= preg_match('//u', $line) === 1 && FileStream::unseen(fn (): bool => $this->ask($line));
    }

    private function ask(string $line): bool
    {
        $name = 'reply-'.bin2hex(random_bytes(8));
        $reply = "{$this->slot->scratch}/$name";
        (new Channel)->askAboutCommand($line, $name);
        $deadline = time() + self::WAIT_SECONDS;
        while (! file_exists($reply)) {
            if (time() > $deadline) {
                return false;
            }
            usleep(self::POLL_MICROS);
        }

        return file_get_contents($reply) === 'true';
    }
}
