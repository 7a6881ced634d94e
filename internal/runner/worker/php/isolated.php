<?php

declare(strict_types=1);

// What a process-isolated test loads of Probe. See Servers\IsolatedTests and Mutation\Substitute.

spl_autoload_register(static function (string $class): void {
    if (str_starts_with($class, 'Probe\\Worker\\')) {
        require_once __DIR__.'/src/'.strtr(substr($class, strlen('Probe\\Worker\\')), '\\', '/').'.php';
    }
});

return Probe\Worker\Servers\IsolatedTests::enter(...);
