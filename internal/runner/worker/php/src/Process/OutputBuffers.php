<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

/** PHP's stack of output buffers. */
final class OutputBuffers
{
    /** Whether one is open, and the innermost lets itself be ended. A loop that went by their number alone might never stop. */
    public static function canEndOne(): bool
    {
        return ob_get_level() > 0 && (ob_get_status()['flags'] & PHP_OUTPUT_HANDLER_REMOVABLE) !== 0;
    }
}
