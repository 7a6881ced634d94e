<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

use Closure;
use Composer\InstalledVersions;
use Probe\Worker\Hook\Hooks;

/** Notices when code asks Composer for the project's own version. That follows the commit, so it is no part of the packages' list. */
final class RootPackage
{
    private const BY_NAME = ['getVersion', 'getPrettyVersion', 'getVersionRanges', 'getReference'];

    private const WITH_THE_REST = ['getRootPackage', 'getRawData', 'getAllRawData'];

    public function __construct(Hooks $hooks, private readonly Recorder $recorder, private readonly string $vendor)
    {
        foreach (self::BY_NAME as $method) {
            $hooks->around(InstalledVersions::class, $method, function (Closure $original, array $arguments): mixed {
                if ($arguments[0] === InstalledVersions::getRootPackage()['name']) {
                    $this->note();
                }

                return $original(...$arguments);
            }, required: false);
        }
        foreach (self::WITH_THE_REST as $method) {
            $hooks->around(InstalledVersions::class, $method, function (Closure $original) use ($method): mixed {
                // Packages call these for the project's name or folder.
                $caller = array_column(array_reverse(debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS, 4)), 'file', 'function')[$method] ?? __FILE__;
                if (! str_starts_with($caller, $this->vendor) && $caller !== __FILE__) {
                    $this->note();
                }

                return $original();
            }, required: false);
        }
    }

    private function note(): void
    {
        $this->recorder->useUnseen(Calls::ROOT_PACKAGE, 'InstalledVersions', $this->recorder->caller());
    }
}
