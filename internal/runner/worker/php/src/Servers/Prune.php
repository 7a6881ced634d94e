<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use Illuminate\Container\Container;
use Probe\Worker\Events\Detail;
use Probe\Worker\Laravel\ConfinedBoot;
use Probe\Worker\Protocol\Channel;
use Probe\Worker\Protocol\PruneJob;
use Probe\Worker\Suite\Loader;
use Throwable;

/** The prune job: boots the app as a test would, and drops the databases that this machine made and no longer needs. */
final class Prune
{
    private function __construct(private readonly Databases $databases, private readonly PruneJob $job) {}

    public static function install(Loader $loader, Channel $channel, Databases $databases, PruneJob $job, ConfinedBoot $boot): void
    {
        $loader->beforeLoading[] = static function () use ($channel, $databases, $job, $boot): never {
            try {
                $channel->answer((new self($databases, $job))->run($boot->app()));
            } catch (Throwable $error) {
                $channel->problem(Detail::of($error));
            }
            exit(0);
        };
    }

    /** @return array{dropped: list<string>, kept: list<string>} */
    private function run(Container $app): array
    {
        $answer = ['dropped' => [], 'kept' => []];
        foreach ($this->servers($app) as $server) {
            // A note may have come along with a renamed or restored database.
            $made = array_filter($server->made(), static fn (Owner $owner, string $name): bool => Names::isFor($server->configured, $owner->image, $name), ARRAY_FILTER_USE_BOTH);
            ksort($made);
            foreach ($made as $name => $owner) {
                $answer[$this->isNeeded($name, $owner) || ! $this->drop($server, $name, $owner) ? 'kept' : 'dropped'][] = $name;
            }
        }

        return $answer;
    }

    /** @return array<string, Server> the server of the default database, and that of each companion and copy */
    private function servers(Container $app): array
    {
        $servers = [];
        foreach ([Redirect::defaultOf($app), ...array_values((array) $app['config']->get('database.connections'))] as $config) {
            if (is_array($config) && $this->databases->owns($config['database'] ?? null)) {
                $servers[$config['database']] ??= $this->databases->server($config);
            }
        }

        return $servers;
    }

    private function isNeeded(string $name, Owner $owner): bool
    {
        $me = $this->databases->owner;
        if ($owner->machine !== $me->machine) {
            return true;
        }
        if (dirname($owner->slot) !== dirname($me->slot)) {
            return is_dir($owner->root);
        }

        return $owner->image === ''
            ? $owner->slotNumber() <= $this->job->slots
            : $this->job->slots > 0 && str_contains((string) @file_get_contents("{$this->databases->prepared}/$owner->image"), $name);
    }

    /** A database that a test is using stays. */
    private function drop(Server $server, string $name, Owner $owner): bool
    {
        $free = ! is_dir(dirname($owner->slot)) || ($owner->slot === $this->databases->owner->slot) || ($held = Lease::block($owner)) !== null;
        if ($free && ! $this->job->dryRun) {
            $server->drop($name);
        }
        unset($held);

        return $free;
    }
}
