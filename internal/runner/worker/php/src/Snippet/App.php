<?php

declare(strict_types=1);

namespace Probe\Worker\Snippet;

use Closure;
use Illuminate\Contracts\Console\Kernel;
use Illuminate\Foundation\Application;
use Probe\Worker\Confine\Policy;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Laravel\Views;
use Probe\Worker\Prepared\State;
use Probe\Worker\Process\Environment;
use Probe\Worker\Protocol\Channel;
use Probe\Worker\Protocol\Slot;
use Probe\Worker\Protocol\SnippetJob;
use Probe\Worker\Record\Recorder;
use Probe\Worker\Servers\Databases;
use Probe\Worker\Servers\Redirect;

/** The Laravel app that snippets run in, booted as for an Artisan command. */
final class App
{
    private const STAND_IN = 'the snippet runs on a stand-in database. Fake it, as with Http::fake(), or use --database=host or `harmless: false`.';

    public readonly Policy $policy;

    public readonly Rollback $rollback;

    public readonly BootReads $bootReads;

    public readonly ?string $migrateError;

    private Application $app;

    private readonly bool $isOnHost;

    private readonly Database $database;

    public function __construct(Hooks $hooks, Channel $channel, SnippetJob $job, Slot $slot, Recorder $recorder)
    {
        $databases = Databases::of($job->setup->root, $slot);
        $state = new State($hooks, $channel, $job, $slot, $recorder, $databases);
        $this->policy = new Policy($hooks, $job->setup->root, $slot);
        $this->database = $database = new Database($job->database, $state, $this->policy);
        $this->rollback = new Rollback($hooks);
        $this->bootReads = new BootReads($hooks, $database->isStandIn(...));
        $this->isOnHost = $job->database === Database::HOST;
        if ($job->harmless) {
            Harmless::holdDelayedJobs($hooks);
        }
        // Code that finds no rows may take every real file or remote record for an orphan.
        if ($job->isConfined()) {
            $this->policy->confineFiles();
            $this->policy->refuseOutbound(self::STAND_IN);
        }
        Views::install($hooks, $state->inputs);
        if ($job->database === Database::MEMORY) {
            Environment::set('DB_CONNECTION', Database::CONNECTION);
        } elseif ($job->database === Database::TEST) {
            TestVariables::apply($job->configuration);
            new Redirect($hooks, $databases);
        }
        // A provider may use these as it registers, and may add to them.
        $hooks->around('Illuminate\Foundation\Bootstrap\RegisterProviders', 'bootstrap', static function (Closure $original, array $arguments) use ($database, $job): void {
            $configure = static function () use ($arguments, $database, $job): void {
                $database->configure($arguments[0]['config']);
                if ($job->harmless) {
                    Harmless::configure($arguments[0]['config']);
                }
            };
            $configure();
            $original(...$arguments);
            $configure();
        });

        $boot = function () use ($job): void {
            $this->bootReads->during(function () use ($job): void {
                $this->app = require $job->setup->root.'/bootstrap/app.php';
                $this->app->make(Kernel::class)->bootstrap();
            });
        };
        if ($job->isolate) {
            $this->rollback->aroundBoot($boot, $database->isStandIn(...));
        } else {
            $boot();
        }
        // A snippet's fork may do without the wrapper that taps.
        $hooks->rewritesAll = $job->isConfined() || $job->isolate;
        $this->migrateError = $database->prepare($this->app, $job->migrate);
        $databases->markIntact();
    }

    /** Runs `prepare`, which must fill the snippets' database and no other. A seeder may name any connection. */
    public function fill(Closure $prepare): void
    {
        $this->rollback->around($prepare, $this->database->isChosen(...), sparesOwn: $this->isOnHost);
    }

    /** A fork must not share a socket or a file's locks with its parent, so each connects anew. */
    public function disconnect(): void
    {
        foreach ($this->app['db']->getConnections() as $connection) {
            if (! Database::isInMemory($connection)) {
                $connection->disconnect();
            }
        }
        if ($this->app->resolved('redis')) {
            array_map($this->app['redis']->purge(...), array_keys($this->app['redis']->connections() ?? []));
        }
    }
}
