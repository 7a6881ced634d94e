<?php

declare(strict_types=1);

namespace Probe\Worker\Boot;

use Closure;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Prepared\Events;

/**
 * Every boot loads each listener and invokable controller only to look at its methods, which would
 * make every test depend on them. A boot job looks once. A test's boot takes its word, and loads
 * such a class only if the test uses it.
 */
final class Deferral
{
    /** @var array{events: array<string, array<string, list<string>>>, invokable: array<string, string>} what may be taken on trust */
    public array $found = ['events' => [], 'invokable' => []];

    /** @var array<string, true> */
    private array $listeners = [];

    /** @var array<string, Closure> the looks that were skipped */
    private array $skipped = [];

    private bool $undone = false;

    /** @param array<string, array<string, mixed>>|null $known what the boot job found, or null in that job */
    public function __construct(Hooks $hooks, private readonly Fingerprint $fingerprint, private readonly ?array $known)
    {
        $hooks->around('Illuminate\Foundation\Events\DiscoverEvents', 'within', function (Closure $original, array $arguments): array {
            $events = Events::namesByCallback() ? $original(...$arguments) : $this->look('events', $this->fingerprint->of($arguments), $original, $arguments);
            $this->listeners += array_fill_keys(array_merge(...array_values($events)), true);
            if ($this->known === null && Events::objection() !== null) {
                $this->found['events'] = [];
            }

            return $events;
        }, required: false);
        $hooks->around('Illuminate\Routing\RouteAction', 'makeInvokable', fn (Closure $original, array $arguments): string => $this->look('invokable', $arguments[0], $original, $arguments), required: false);
        // Mockery's overload: and alias: fail on a class that a plain boot has loaded.
        $hooks->around('Mockery\Container', 'mock', function (Closure $original, array $arguments): mixed {
            if (preg_grep('/^(overload|alias):/', array_filter($arguments, is_string(...)))) {
                $this->undo();
            }

            return $original(...$arguments);
        }, required: false);
    }

    /** @return array<string, true> */
    public function listeners(): array
    {
        return $this->listeners;
    }

    public function wasUsed(): bool
    {
        return $this->skipped !== [];
    }

    public function wasUndone(): bool
    {
        return $this->undone;
    }

    /**
     * @param  'events'|'invokable'  $kind
     * @param  list<mixed>  $arguments
     */
    private function look(string $kind, string $name, Closure $original, array $arguments): mixed
    {
        if (isset($this->known[$kind][$name]) && ! $this->undone) {
            $this->skipped["$kind $name"] ??= static fn (): mixed => $original(...$arguments);

            return $this->known[$kind][$name];
        }
        if ($this->known !== null) {
            return $original(...$arguments);
        }
        $before = count(get_included_files());
        $answer = $original(...$arguments);
        $loaded = array_filter(array_slice(get_included_files(), $before), $this->fingerprint->isOwn(...));
        if (array_filter($loaded, fn (string $file): bool => ! $this->fingerprint->source($file)->onlyDeclares()) === []) {
            $this->found[$kind][$name] = $answer;
        }

        return $answer;
    }

    private function undo(): void
    {
        [$skipped, $this->undone] = [$this->undone ? [] : $this->skipped, true];
        foreach ($skipped as $look) {
            $look();
        }
    }
}
