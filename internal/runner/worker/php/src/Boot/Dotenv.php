<?php

declare(strict_types=1);

namespace Probe\Worker\Boot;

use Closure;
use Dotenv\Parser\Entry;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Record\ObservedInputs;

/** Watches Laravel load `.env`, so that a test can depend on the keys that it used in place of the file. */
final class Dotenv
{
    /** @var list<string> the files that the first boot read */
    private array $files = [];

    /** @var list<array{string, string|null, list<int>}>|null their entries: the name, the text, and where in that a `${NAME}` may start */
    private ?array $entries = null;

    /** Whether a later boot read other files or entries. */
    private bool $varies = false;

    /** @var list<string>|null the files that the boot under way has read, or null unless it is loading them */
    private ?array $reading = null;

    /** @var list<string> the config and routes files that are running, outermost first */
    private array $steps = [];

    /** Whether Laravel itself is reading variables, only to give other variables or its default settings. */
    private bool $inFramework = false;

    /** @var array<string, array<string, string>> the variables that each of those files read; '' stands for any other code */
    private array $readBySteps = [];

    public function __construct(Hooks $hooks, private readonly ObservedInputs $observed, private readonly Fingerprint $fingerprint)
    {
        $hooks->around('Illuminate\Foundation\Bootstrap\LoadEnvironmentVariables', 'bootstrap', function (Closure $original, array $arguments): void {
            $this->reading = [];
            try {
                $original(...$arguments);
            } finally {
                $this->reading = null;
            }
        }, required: false);
        $hooks->around('Dotenv\Store\FileStore', 'read', $this->read(...), required: false);
        $hooks->around('Dotenv\Loader\Loader', 'load', $this->load(...), required: false);
        $hooks->around(ConfigFiles::LOADER, 'getBaseConfiguration', $this->asFramework(...), required: false);
    }

    /**
     * Runs a config or routes file, and notes the variables that it reads.
     *
     * @template T
     *
     * @param  Closure(): T  $run
     * @return T
     */
    public function step(string $file, Closure $run): mixed
    {
        $this->steps[] = $file;
        try {
            return $run();
        } finally {
            array_pop($this->steps);
        }
    }

    /** Notes a variable that is read for the config or the routes. */
    public function readForBoot(string $name): void
    {
        foreach ($this->inFramework ? [] : ($this->steps ?: ['']) as $file) {
            $this->readBySteps[$file][$name] = $name;
        }
    }

    /** @return array<string, mixed>|null null if the files must count whole */
    public function report(): ?array
    {
        if ($this->varies || ! $this->entries || $this->files === []) {
            return null;
        }
        $names = array_column($this->entries, 0);

        return [
            'files' => array_map($this->fingerprint->paths->shorten(...), $this->files),
            'keys' => (object) array_combine($names, array_map($this->valueOf(...), $names)),
            'steps' => (object) array_map(array_values(...), $this->readBySteps),
        ];
    }

    /** @param list<mixed> $arguments */
    private function read(Closure $original, array $arguments, object $store): mixed
    {
        if ($this->reading === null) {
            return $original(...$arguments);
        }
        $text = $this->asFramework($original, $arguments);
        array_push($this->reading, ...(fn (): array => get_object_vars($this)['filePaths'] ?? [])->call($store));

        return $text;
    }

    /** @param list<mixed> $arguments */
    private function load(Closure $original, array $arguments): mixed
    {
        $files = $this->reading;
        if ($files === null) {
            return $original(...$arguments);
        }
        $entries = array_values(array_map(self::describe(...), $arguments[1]));
        if ($this->entries === null) {
            [$this->files, $this->entries] = [$files, $entries];
        }
        $this->varies = $this->varies || $files !== $this->files || $entries !== $this->entries;

        return $this->asFramework($original, $arguments);
    }

    /** @param list<mixed> $arguments */
    private function asFramework(Closure $original, array $arguments): mixed
    {
        $was = [$this->inFramework, $this->observed->bootOnly];
        [$this->inFramework, $this->observed->bootOnly] = [true, true];
        try {
            return $original(...$arguments);
        } finally {
            [$this->inFramework, $this->observed->bootOnly] = $was;
        }
    }

    /** @return array{string, string|null, list<int>} */
    private static function describe(Entry $entry): array
    {
        $value = $entry->getValue()->getOrElse(null);

        return [$entry->getName(), $value?->getChars(), array_values($value?->getVars() ?? [])];
    }

    /**
     * A hash of the key's entries and of those that they refer to, in the file's order. It is not the
     * variable's value in this process, since another test may set other variables before it boots.
     */
    private function valueOf(string $key): string
    {
        $names = [$key];
        do {
            $known = count($names);
            $entries = array_filter($this->entries ?? [], static fn (array $entry): bool => in_array($entry[0], $names, true));
            preg_match_all('/\$\{([^{}]+)\}/', implode("\n", array_column($entries, 1)), $references);
            $names = array_unique([...$names, ...$references[1]]);
            // One reference inside another computes a name.
            if (preg_grep('/\$\{[^}]*\$/', array_filter(array_column($entries, 1), is_string(...)))) {
                return $this->fingerprint->of($this->entries);
            }
        } while (count($names) > $known);

        return $this->fingerprint->of(array_values($entries));
    }
}
