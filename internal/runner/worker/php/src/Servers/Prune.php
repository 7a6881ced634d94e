<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use Illuminate\Container\Container;
use Illuminate\Contracts\Console\Kernel;
use Probe\Worker\Events\Detail;
use Probe\Worker\Process\Channel;
use Probe\Worker\Suite\Loader;
use Throwable;

/** The prune job: boots the app as a test would, and drops the databases that this machine made and no longer needs. */
final class Prune
{
    /** @param array{slots: int, dry_run: bool} $request `slots` is how many slots keep their databases */
    private function __construct(private readonly Slot $slot, private readonly array $request) {}

    /** @param array{slots: int, dry_run: bool} $request */
    public static function install(Loader $loader, Channel $channel, Slot $slot, array $request): void
    {
        $loader->beforeLoading[] = static function () use ($channel, $slot, $request): never {
            try {
                $channel->send('answer', ['answer' => (new self($slot, $request))->run()]);
            } catch (Throwable $error) {
                $channel->send('problem', ['detail' => Detail::of($error)]);
            }
            exit(0);
        };
    }

    /** @return array{dropped: list<string>, kept: list<string>} */
    private function run(): array
    {
        $app = require $this->slot->owner->root.'/bootstrap/app.php';
        $app->make(Kernel::class)->bootstrap();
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
            if (is_array($config) && $this->slot->owns($config['database'] ?? null)) {
                $servers[$config['database']] ??= $this->slot->server($config);
            }
        }

        return $servers;
    }

    private function isNeeded(string $name, Owner $owner): bool
    {
        $me = $this->slot->owner;
        if ($owner->machine !== $me->machine) {
            return true;
        }
        if (dirname($owner->slot) !== dirname($me->slot)) {
            return is_dir($owner->root);
        }

        return $owner->image === ''
            ? $owner->slotNumber() <= $this->request['slots']
            : $this->request['slots'] > 0 && str_contains((string) @file_get_contents("{$this->slot->prepared}/$owner->image"), $name);
    }

    /** A database that a test is using stays. */
    private function drop(Server $server, string $name, Owner $owner): bool
    {
        $free = ! is_dir(dirname($owner->slot)) || ($owner->slot === $this->slot->owner->slot) || ($held = Lease::block($owner)) !== null;
        $free && ! $this->request['dry_run'] && $server->drop($name);
        unset($held);

        return $free;
    }
}
