<?php

declare(strict_types=1);

namespace Probe\Worker\Snippet;

use Closure;
use Illuminate\Contracts\Config\Repository;
use Illuminate\Queue\SyncQueue;
use Probe\Worker\Hook\Hooks;

/** Keeps mail, jobs, cache entries, sessions and broadcasts inside the snippet's process, whichever mailer, queue or store it names. */
final class Harmless
{
    /** Each service's list of named settings, the key that chooses a driver there, and the harmless driver. */
    private const SERVICES = [
        'mail' => ['mailers', 'transport', 'array'],
        'queue' => ['connections', 'driver', 'sync'],
        'cache' => ['stores', 'driver', 'array'],
        'broadcasting' => ['connections', 'driver', 'null'],
    ];

    /** The sync queue would run at once a job whose time comes after the snippet has ended. */
    public static function holdDelayedJobs(Hooks $hooks): void
    {
        $hooks->around(SyncQueue::class, 'later', static function (Closure $original, array $arguments, SyncQueue $queue): mixed {
            $seconds = Closure::bind(static fn (): mixed => $queue->secondsUntil($arguments[0]), null, $queue)();

            return $seconds > 0 ? null : $original(...$arguments);
        }, required: false);
    }

    public static function configure(Repository $config): void
    {
        foreach (self::SERVICES as $service => [$list, $key, $driver]) {
            $named = (array) $config->get("$service.$list") + [$driver => []];
            $config->set("$service.$list", array_map(static fn (mixed $settings): array => [$key => $driver, 'url' => null] + (array) $settings, $named));
            $config->set("$service.default", $driver);
        }
        // An app that predates named mailers has this in place of them.
        if ($config->get('mail.driver') !== null) {
            $config->set('mail.driver', 'array');
        }
        $config->set('session.driver', 'array');
    }
}
