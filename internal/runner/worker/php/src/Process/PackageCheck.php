<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

use Probe\Worker\Record\FileStream;

/** While a standby starts the test framework, the runner checks that no cached script of a package has changed. It holds a lock until then. */
final class PackageCheck
{
    /** Waits for the check, if there is one. It ends this process unless the check has passed, which the runner shows by removing the lock's file. */
    public static function await(string $scratch): void
    {
        $file = "$scratch/package-check";
        $hasPassed = FileStream::unseen(static function () use ($file): bool {
            // The file may go at any moment, and the project's handler would hear even a warning that `@` hides.
            set_error_handler(static fn (): bool => true);
            $lock = file_exists($file) ? fopen($file, 'r') : false;
            restore_error_handler();
            if ($lock !== false) {
                flock($lock, LOCK_SH);
                fclose($lock);
            }

            return ! file_exists($file);
        });
        if (! $hasPassed) {
            exit(2);
        }
    }
}
