<?php

declare(strict_types=1);

namespace Probe;

use Composer\InstalledVersions;
use Illuminate\Container\Container;
use Illuminate\Contracts\Foundation\Application;
use Probe\Laravel\DotenvVariables;

final class Probe
{
    /**
     * Runs a snippet in Probe's own boot of the project, which shares no state with the caller.
     *
     * @throws ProbeException when Probe cannot be asked. A snippet that fails is a result.
     */
    public static function run(string $code): Result
    {
        $app = class_exists(Container::class, false) ? Container::getInstance() : null;
        $coordinator = $app instanceof Application
            ? new Coordinator($app->basePath(), DotenvVariables::removeFrom(getenv(), $app))
            : new Coordinator(InstalledVersions::getRootPackage()['install_path'], getenv());

        return Result::from($coordinator->capture(['probe', '--json'], $code));
    }
}
