<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

use Closure;

/**
 * Accounts for each process that a test starts. A tap gives its command. One that no tap saw still
 * shows in what this process's children have used, and may have read anything.
 */
final class Processes
{
    /** The variables that decide which program a command runs, and which repository git reads. */
    private const STEERING = '/^(PATH$|GIT_)/';

    /** @var array<string, array<string, mixed>> each distinct command that was started */
    public array $commands = [];

    private bool $unknown = false;

    /** @var array<string, mixed>|null the command whose arguments are being evaluated */
    private ?array $next = null;

    private int $running = 0;

    private bool $ignoring = false;

    /** What children had used when all were last accounted for. */
    private int $childWork;

    /** @var array<string, mixed> the caller's own values of the steering variables */
    private readonly array $steering;

    public function __construct()
    {
        $this->childWork = Watch::childWork();
        $this->steering = self::steering(getenv());
    }

    /** A forked child begins to count its children from nothing. */
    public function startAfresh(): void
    {
        $this->childWork = Watch::childWork();
    }

    public function forget(): void
    {
        [$this->commands, $this->unknown, $this->childWork] = [[], false, Watch::childWork()];
    }

    public function starting(string $line, Caller $caller): void
    {
        $this->check();
        $this->next = [
            'line' => $line,
            'folder' => (string) getcwd(),
            'steered' => self::steering(getenv()) !== $this->steering,
            'caller' => $caller,
        ];
    }

    public function startingIn(mixed $folder): void
    {
        if (is_string($folder) && $folder !== '' && $this->next !== null) {
            $this->next['folder'] = (string) realpath($folder);
        }
    }

    /** @param mixed $variables by name, or as a list of NAME=VALUE */
    public function startingWith(mixed $variables): void
    {
        if (! is_array($variables) || $this->next === null) {
            return;
        }
        $named = [];
        foreach (array_filter($variables, is_scalar(...)) as $name => $value) {
            [$name, $value] = is_int($name) ? explode('=', "$value", 2) + [1 => ''] : [$name, "$value"];
            $named[$name] = $value;
        }
        $this->next['steered'] = self::steering($named) !== $this->steering;
    }

    public function started(bool $running): void
    {
        if ($this->next === null) {
            $this->unknown = true;
        } elseif (! $this->ignoring) {
            $this->commands[serialize($this->next)] = ['caller' => (array) $this->next['caller']] + $this->next;
        }
        $this->next = null;
        $this->running += (int) $running;
        $this->childWork = Watch::childWork();
    }

    public function ended(): void
    {
        if ($this->running > 0) {
            $this->running--;
            $this->childWork = Watch::childWork();
        }
    }

    /** Runs work whose processes are known to read nothing of the project. */
    public function ignore(Closure $work): mixed
    {
        $this->check();
        [$was, $this->ignoring] = [$this->ignoring, true];
        try {
            return $work();
        } finally {
            [$this->ignoring, $this->childWork] = [$was, Watch::childWork()];
        }
    }

    /** Whether a process has ended that no tap saw begin. */
    public function missedOne(): bool
    {
        return $this->unknown || Watch::childWork() !== $this->childWork;
    }

    /** While a tapped process runs, what has ended may be that one. */
    private function check(): void
    {
        $this->unknown = $this->unknown || ($this->running === 0 && ! $this->ignoring && $this->missedOne());
    }

    /**
     * @param  array<mixed>  $variables
     * @return array<string, mixed>
     */
    private static function steering(array $variables): array
    {
        $steering = array_filter($variables, static fn (int|string $name): bool => (bool) preg_match(self::STEERING, "$name"), ARRAY_FILTER_USE_KEY);
        ksort($steering);

        return $steering;
    }
}
