<?php

declare(strict_types=1);

// The PHP side of a runner. `php main.php fork` serves jobs until its input ends, and
// `php main.php once` runs one job. Requests arrive on descriptor 3; events leave on 4.

spl_autoload_register(static function (string $class): void {
    if (str_starts_with($class, 'Probe\\Worker\\')) {
        require __DIR__.'/src/'.strtr(substr($class, strlen('Probe\\Worker\\')), '\\', '/').'.php';
    }
});

// The test framework's own script is included here so that it has the global scope, as in a plain run.
require Probe\Worker\Process\Server::awaitJob($argv[1] === 'fork')->prepare();
