<?php

declare(strict_types=1);

namespace Probe\Worker\Laravel;

use Closure;
use Illuminate\Container\Container;
use Illuminate\Testing\ParallelTesting;
use Illuminate\Testing\ParallelTestingServiceProvider;
use Probe\Worker\Hook\Hooks;
use ReflectionFunction;

/** Fires the app's `setUpProcess` and `tearDownProcess` hooks around the tests of a fork, as Laravel's parallel runner does around those of a process. */
final class ProcessHooks
{
    private bool $begun = false;

    public function __construct(Hooks $hooks)
    {
        $hooks->around(ParallelTesting::class, 'callSetUpTestCaseCallbacks', function (Closure $original, array $arguments, ParallelTesting $parallel): void {
            if (! $this->begun) {
                $this->begin($parallel, $arguments[0]);
            }
            $original(...$arguments);
        }, required: false);
    }

    private function begin(ParallelTesting $parallel, object $testCase): void
    {
        self::fire($parallel, 'setUpProcessCallbacks');
        $this->begun = true;
        if (self::callbacks($parallel, 'tearDownProcessCallbacks') === []) {
            return;
        }
        $fork = getmypid();
        register_shutdown_function(static function () use ($testCase, $fork): void {
            if (getmypid() === $fork) {
                $app = (fn (): Container => $this->createApplication())->call($testCase);
                self::fire($app->make(ParallelTesting::class), 'tearDownProcessCallbacks');
            }
        });
    }

    private static function fire(ParallelTesting $parallel, string $list): void
    {
        foreach (self::callbacks($parallel, $list) as $callback) {
            Container::getInstance()->call($callback, ['token' => $parallel->token()]);
        }
    }

    /** @return array<callable> all but Laravel's own, which look after views and databases that the slot keeps */
    private static function callbacks(ParallelTesting $parallel, string $list): array
    {
        return array_filter(
            (fn (): array => $this->$list)->call($parallel),
            static fn (mixed $callback): bool => ! $callback instanceof Closure || ! (new ReflectionFunction($callback))->getClosureThis() instanceof ParallelTestingServiceProvider,
        );
    }
}
