<?php

declare(strict_types=1);

namespace Probe\Laravel;

use Illuminate\Support\ServiceProvider;

final class ProbeServiceProvider extends ServiceProvider
{
    public function boot(): void
    {
        if ($this->app->runningInConsole()) {
            $this->commands([ProbeCommand::class, InstallCommand::class]);
        }
    }
}
