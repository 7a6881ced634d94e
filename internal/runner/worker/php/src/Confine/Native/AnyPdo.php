<?php

declare(strict_types=1);

namespace Probe\Worker\Confine\Native;

/** What confined code gets in place of PHP's PDO. */
final class AnyPdo extends \PDO
{
    use HeldPdo;
}
