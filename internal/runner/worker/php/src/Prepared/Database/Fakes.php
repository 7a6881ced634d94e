<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Closure;
use Illuminate\Container\Container;
use Illuminate\Database\Eloquent\Model;
use Illuminate\Events\Dispatcher;
use Illuminate\Support\Facades\Event;
use Illuminate\Support\Testing\Fakes\EventFake;
use LogicException;
use Mockery\MockInterface;
use Probe\Worker\Hook\Hooks;

/** What a test has put in place of the real thing before its migration, as it can with LazilyRefreshDatabase. */
final class Fakes
{
    /** Whether the last Event::fake() was in a set-up that test files share. */
    private bool $isShared = false;

    public function __construct(Hooks $hooks)
    {
        $hooks->around(Event::class, 'fake', function (Closure $original, array $arguments): mixed {
            $frames = debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS);
            $callers = preg_grep('#/Hook/Hooks\.php$|/Facades/Event\.php$#', array_column($frames, 'file'), PREG_GREP_INVERT) ?: [];
            $this->isShared = in_array('setUp', array_column($frames, 'function'), true) && ! str_ends_with((string) reset($callers), 'Test.php');

            return $original(...$arguments);
        }, required: false);
    }

    /**
     * In a plain run some earlier test has migrated, with real events, by the time that this one fakes them.
     * A shared set-up fakes them for that earlier test too, so its fake stays.
     */
    public function withRealEvents(Container $app, Closure $work): mixed
    {
        $fake = $app['events'];
        if (! $fake instanceof EventFake || $this->isShared) {
            return $work();
        }
        $ofModels = Model::getEventDispatcher();
        Event::swap(self::dispatcher($app));
        Model::setEventDispatcher($app['events']);
        self::refreshCache($app);
        try {
            return $work();
        } finally {
            Event::swap($fake);
            if ($ofModels === null) {
                Model::unsetEventDispatcher();
            } else {
                Model::setEventDispatcher($ofModels);
            }
            self::refreshCache($app);
        }
    }

    /** The app's dispatcher, from under any fakes. */
    public static function dispatcher(Container $app): object
    {
        $events = $app['events'];
        while ($events instanceof EventFake) {
            $events = (fn (): object => $this->dispatcher)->call($events);
        }

        return $events;
    }

    /** As dispatcher(), once Fitness has found it to be Laravel's own. */
    public static function laravelDispatcher(Container $app): Dispatcher
    {
        $events = self::dispatcher($app);

        return $events instanceof Dispatcher ? $events : throw new LogicException('a migration has replaced the event dispatcher');
    }

    /** @return list<string> the container's services that are fakes or mocks */
    public static function services(Container $app): array
    {
        $isFake = static fn (mixed $service): bool => $service instanceof MockInterface
            || (is_object($service) && str_starts_with($service::class, 'Illuminate\Support\Testing\Fakes\\'));
        $names = array_keys(array_filter((fn (): array => $this->instances)->call($app), $isFake));
        sort($names);

        return $names;
    }

    /** The time at which Carbon's clock is set, or '' if it is not. */
    public static function clock(): string
    {
        foreach (['Carbon\Carbon', 'Carbon\CarbonImmutable'] as $class) {
            if (class_exists($class, false) && $class::hasTestNow()) {
                return $class::now()->format('Y-m-d H:i:s.u e');
            }
        }

        return '';
    }

    private static function refreshCache(Container $app): void
    {
        if ($app->resolved('cache') && ! $app['cache'] instanceof MockInterface) {
            $app['cache']->refreshEventDispatcher();
        }
    }
}
