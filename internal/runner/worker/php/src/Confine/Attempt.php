<?php

declare(strict_types=1);

namespace Probe\Worker\Confine;

/** Something that code is about to do outside its process: start a program, send a request or use a service. */
final class Attempt
{
    public const PROGRAM = 'program';

    private const REQUEST = 'request';

    private const SERVICE = 'service';

    /**
     * @param  self::PROGRAM|self::REQUEST|self::SERVICE  $kind
     * @param  string  $action  completes "Probe refused to". It leaves out arguments and paths, which may hold a secret
     * @param  string  $detail  all that tells it from another attempt of its kind
     */
    private function __construct(public readonly string $kind, public readonly string $action, public readonly string $detail, public readonly bool $onlyReads = false) {}

    /** @param string|array<mixed> $command a shell's line, or a program and its arguments */
    public static function program(string|array $command): self
    {
        $line = is_array($command) ? implode(' ', array_map(static fn (mixed $word): string => "'".str_replace("'", "'\\''", "$word")."'", $command)) : $command;
        // Symfony's Process puts `exec` before a command.
        $program = strtok((string) preg_replace('/^\s*exec\s+/', '', $line), ' ');

        return new self(self::PROGRAM, 'start '.trim((string) $program, '\'"'), $line);
    }

    public static function request(string $method, string $url): self
    {
        return new self(self::REQUEST, 'send a request to '.(parse_url($url, PHP_URL_HOST) ?: 'a server'), strtoupper($method)." $url");
    }

    public static function service(string $name, string $operation, bool $onlyReads = false): self
    {
        return new self(self::SERVICE, "use $name", "$name $operation", $onlyReads);
    }
}
