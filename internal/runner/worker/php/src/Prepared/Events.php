<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared;

use Closure;
use Probe\Worker\Hook\Hooks;

/** Keeps the result of listener discovery. The first boot discovers for real, so it loads the same classes as a plain run. */
final class Events
{
    private const DISCOVERY = 'Illuminate\Foundation\Events\DiscoverEvents';

    /** @var array<string, array{files: list<list<string>>, events: array<string, list<string>>}> */
    private array $kept = [];

    public function __construct(Hooks $hooks, private readonly State $state)
    {
        $hooks->around(self::DISCOVERY, 'within', $this->discover(...), required: false);
    }

    /**
     * @param  list<mixed>  $arguments
     * @return array<string, list<string>>
     */
    private function discover(Closure $original, array $arguments): array
    {
        $key = (string) json_encode($arguments);
        $files = array_map($this->state->inputs->listing(...), array_values((array) $arguments[0]));
        if (($this->kept[$key]['files'] ?? null) === $files && ! self::namesByCallback()) {
            $this->state->count('events', 'used');

            return $this->kept[$key]['events'];
        }

        $events = $original(...$arguments);
        $objection = self::objection();
        if ($objection !== null) {
            $this->state->refuse('events', $objection);
        } else {
            $this->kept[$key] = ['files' => $files, 'events' => $events];
            $this->state->count('events', 'built');
        }

        return $events;
    }

    public static function namesByCallback(): bool
    {
        return (get_class_vars(self::DISCOVERY)['guessClassNamesUsingCallback'] ?? null) !== null;
    }

    /** Why an earlier discovery cannot stand for this one, if it cannot. */
    public static function objection(): ?string
    {
        if (self::namesByCallback()) {
            return 'the app names its listeners with a callback';
        }
        $conditional = 'Illuminate\Contracts\Events\ShouldBeDiscovered';
        foreach (interface_exists($conditional, false) ? get_declared_classes() : [] as $class) {
            if (is_subclass_of($class, $conditional)) {
                return "$class decides at each boot whether it is discovered";
            }
        }

        return null;
    }
}
