<?php

declare(strict_types=1);

namespace Probe\Worker\Boot;

use Closure;
use Illuminate\Config\Repository;
use Illuminate\Events\Dispatcher;
use Illuminate\Foundation\Application;
use Illuminate\Routing\Route;
use Illuminate\Routing\RouteCollection;
use Illuminate\Routing\UrlGenerator;
use Probe\Worker\Hook\Hooks;

/** Notes each config key, route and event that the process asks Laravel for. */
final class Reads
{
    /** Each of these classes' public methods is hooked, calls one that is, or reads nothing. */
    private const KNOWN = [
        Repository::class => '__construct has get getMany string integer float boolean array collection set prepend push all'
            .' offsetExists offsetGet offsetSet offsetUnset macro mixin hasMacro flushMacros __callStatic __call',
        RouteCollection::class => 'add refreshNameLookups refreshActionLookups match get hasNamedRoute getByName getByAction getRoutes getRoutesByMethod'
            .' getRoutesByName toSymfonyRouteCollection toCompiledRouteCollection compile dumper getIterator count',
        Dispatcher::class => '__construct listen hasListeners hasWildcardListeners push flush subscribe until dispatch getListeners makeListener createClassListener'
            .' forget forgetPushed setQueueResolver setTransactionManagerResolver defer getRawListeners macro mixin hasMacro flushMacros __callStatic __call'
            .' resolveConnectionFromQueueRoute resolveQueueFromQueueRoute',
    ];

    /** @var array<string, true> */
    public array $keys = [];

    /** The first place that asked for the whole configuration. */
    public ?string $readsAll = null;

    private bool $muted = false;

    private bool $urlsSeeRoutes = false;

    public function __construct(Hooks $hooks, private readonly Fingerprint $fingerprint)
    {
        $this->config($hooks);
        $this->routes($hooks);
        foreach (['getListeners', 'hasListeners', 'hasWildcardListeners'] as $method) {
            $hooks->around(Dispatcher::class, $method, function (Closure $original, array $arguments): mixed {
                $key = "event:$arguments[0]";
                if (! isset($this->keys[$key]) || class_exists("$arguments[0]", false)) {
                    $this->keys[$key] = true;
                    foreach (class_exists("$arguments[0]", false) ? (class_implements($arguments[0]) ?: []) : [] as $interface) {
                        $this->keys["event:$interface"] = true;
                    }
                }

                return $original(...$arguments);
            }, required: false);
        }
        $this->noteAs($hooks, Dispatcher::class, 'getRawListeners', 'event:*');
    }

    /** Whether the app has these very classes, with no way to read them that is not known here. */
    public static function areComplete(Application $app): bool
    {
        foreach ([$app['config'], $app['events'], $app['router']->getRoutes()] as $object) {
            if (array_diff(get_class_methods($object), explode(' ', self::KNOWN[$object::class] ?? '')) !== []) {
                return false;
            }
        }

        // A validator of the app's own may match on anything.
        return preg_grep('/^Illuminate\\\\Routing\\\\Matching\\\\/', $validators = array_map(get_class(...), Route::getValidators())) === $validators && count($validators) === 4;
    }

    public function muted(Closure $work): mixed
    {
        [$before, $this->muted] = [$this->muted, true];
        try {
            return $work();
        } finally {
            $this->muted = $before;
        }
    }

    private function config(Hooks $hooks): void
    {
        foreach (['get', 'has', 'getMany'] as $method) {
            $hooks->around(Repository::class, $method, function (Closure $original, array $arguments): mixed {
                $asked = $arguments[0];
                if (! is_array($asked)) {
                    $this->note('config:'.($asked instanceof \BackedEnum ? $asked->value : $asked ?? '*'));
                } else {
                    array_walk($asked, fn (mixed $value, int|string $key): null => $this->note('config:'.(is_numeric($key) ? $value ?? '*' : $key)));
                }

                return $original(...$arguments);
            }, required: false);
        }
        $hooks->around(Repository::class, 'all', function (Closure $original): array {
            $caller = debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS, 3)[2] ?? [];
            // Prepared state compares the whole configuration with an earlier one.
            if (! str_starts_with($caller['file'] ?? '', dirname(__DIR__))) {
                $this->noteAll($caller['file'] ?? '', $caller['line'] ?? 0);
            }

            return $original();
        }, required: false);
        // A merge reads a whole file's settings only to put each back under its key.
        foreach (['mergeConfigFrom', 'replaceConfigRecursivelyFrom'] as $method) {
            $hooks->around('Illuminate\Support\ServiceProvider', $method, function (Closure $original, array $arguments): mixed {
                $known = isset($this->keys[$key = "config:$arguments[1]"]);
                $result = $original(...$arguments);
                if (! $known) {
                    unset($this->keys[$key]);
                }
                $this->note("$key.");

                return $result;
            }, required: false);
        }
    }

    /** Code that asks for all settings only to take one file's, as in `all()['mail']`, has read no other. */
    private function noteAll(string $file, int $line): void
    {
        $code = $this->fingerprint->source($file)->lines($line, $line);
        if (substr_count($code, '-> all (') === 1 && preg_match('/-> all \( \) \[ [\'"]([\w-]+)[\'"] \]/', $code, $found)) {
            $this->note("config:$found[1]");
        } elseif (! $this->muted) {
            $this->note('config:*');
            $this->readsAll ??= $this->fingerprint->paths->shorten($file).":$line";
        }
    }

    private function routes(Hooks $hooks): void
    {
        $hooks->around(RouteCollection::class, 'match', function (Closure $original, array $arguments): mixed {
            $path = preg_replace_callback('/[^\x21-\x7e]/', static fn (array $byte): string => rawurlencode($byte[0]), $arguments[0]->getPathInfo());
            $this->note("request:{$arguments[0]->getMethod()} {$arguments[0]->getHost()} $path");

            return $this->muted(static fn (): mixed => $original(...$arguments));
        }, required: false);
        $hooks->around(RouteCollection::class, 'getByName', function (Closure $original, array $arguments): mixed {
            $caller = debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS, 4)[3] ?? [];
            $forUrl = ($caller['class'] ?? '') === UrlGenerator::class && $caller['function'] === 'route' && ! $this->urlsSeeRoutes;
            $this->note(($forUrl || ($caller['function'] ?? '') === 'hasNamedRoute' ? 'url:' : 'route:').$arguments[0]);

            return $original(...$arguments);
        }, required: false);
        $hooks->around(RouteCollection::class, 'getByAction', function (Closure $original, array $arguments): mixed {
            $this->note("action:$arguments[0]");

            return $original(...$arguments);
        }, required: false);
        foreach (['get', 'getRoutes', 'getRoutesByMethod', 'getRoutesByName'] as $method) {
            $this->noteAs($hooks, RouteCollection::class, $method, 'route:*');
        }
    }

    /** A formatter of the app's own gets the whole route. */
    public function watchUrls(Application $app): void
    {
        $this->urlsSeeRoutes = $this->urlsSeeRoutes || ($app->resolved('url') && (fn (): bool => isset($this->formatHostUsing) || isset($this->formatPathUsing))->call($app['url']));
    }

    private function noteAs(Hooks $hooks, string $class, string $method, string $key): void
    {
        $hooks->around($class, $method, function (Closure $original, array $arguments) use ($key): mixed {
            $this->note($key);

            return $original(...$arguments);
        }, required: false);
    }

    private function note(string $key): null
    {
        if (! $this->muted) {
            $this->keys[$key] = true;
        }

        return null;
    }
}
