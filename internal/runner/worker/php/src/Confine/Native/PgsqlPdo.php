<?php

declare(strict_types=1);

namespace Probe\Worker\Confine\Native;

/** What confined code gets in place of PHP's Pdo\Pgsql. */
final class PgsqlPdo extends \Pdo\Pgsql
{
    use HeldPdo;
}
