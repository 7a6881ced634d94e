<?php

declare(strict_types=1);

namespace Probe\Worker\Laravel;

use Closure;
use Illuminate\Contracts\Console\Kernel;
use Illuminate\Database\Connection;
use Illuminate\Foundation\Application;
use Probe\Worker\Confine\Policy;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Protocol\Slot;
use Probe\Worker\Servers\Databases;
use Probe\Worker\Snippet\Rollback;

/** A boot in the tests' environment that no test has asked for. It changes no file, database or service of the user's. */
final class ConfinedBoot
{
    public readonly Policy $policy;

    private readonly Rollback $rollback;

    public function __construct(Hooks $hooks, private readonly Slot $slot, private readonly Databases $databases)
    {
        $this->policy = new Policy($hooks, $databases->owner->root, $slot);
        $this->rollback = new Rollback($hooks);
    }

    public function run(Closure $boot): void
    {
        // This comes before the app's own shutdown functions and destructors.
        register_shutdown_function($this->confineUntilExit(...));
        $this->policy->around(null, fn (): null => $this->rollback->aroundBoot($boot, $this->isStandIn(...)));
    }

    /** Call it before more of the app's code runs after the boot. */
    public function confineUntilExit(): void
    {
        $this->policy->confineFiles();
        $this->policy->refuseOutbound(Policy::OWN_ACCOUNT);
        if (Application::getInstance()->bound('db')) {
            $this->rollback->begin($this->isStandIn(...));
        }
    }

    /** Boots the project's app, and returns it. */
    public function app(): Application
    {
        $this->run(function (): void {
            $app = require $this->databases->owner->root.'/bootstrap/app.php';
            $app->make(Kernel::class)->bootstrap();
        });

        return Application::getInstance();
    }

    /**
     * Whether the database is the slot's own. An SQLite file that the config files name is a copy by now.
     * One that a provider names as it boots is the real one.
     */
    public function isStandIn(Connection $connection): bool
    {
        if ($connection->getDriverName() !== 'sqlite') {
            return $this->databases->owns($connection->getDatabaseName());
        }
        $file = Connections::sqliteFile($connection->getDatabaseName());

        return $file === null || str_starts_with($file, "{$this->slot->folder}/");
    }
}
