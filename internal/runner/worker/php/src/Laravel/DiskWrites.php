<?php

declare(strict_types=1);

namespace Probe\Worker\Laravel;

use Closure;
use League\Flysystem\Local\LocalFilesystemAdapter;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Protocol\Channel;

/** In a fork that does not record, tells of each path of the project that a local disk writes, so that a collision between slots can be recognised. */
final class DiskWrites
{
    /** The adapter's methods that write, each with the position of the path among its arguments. */
    private const WRITES = ['write' => 0, 'writeStream' => 0, 'delete' => 0, 'deleteDirectory' => 0, 'move' => 1, 'copy' => 1];

    public static function install(Hooks $hooks, Channel $channel, string $root): void
    {
        foreach (self::WRITES as $method => $position) {
            $hooks->around(LocalFilesystemAdapter::class, $method, static function (Closure $original, array $arguments, LocalFilesystemAdapter $adapter) use ($channel, $root, $position): mixed {
                $path = Closure::bind(static fn (): string => $adapter->prefixer->prefixPath($arguments[$position]), null, LocalFilesystemAdapter::class)();
                // Each slot has fake disks of its own.
                if (str_starts_with($path, "$root/") && ! str_contains($path, '/framework/testing/')) {
                    $channel->wrote(substr($path, strlen("$root/")));
                }

                return $original(...$arguments);
            }, required: false);
        }
    }
}
