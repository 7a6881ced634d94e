<?php

declare(strict_types=1);

namespace Probe\Worker\Confine\Native;

/** What confined code gets in place of PHP's Pdo\Mysql. */
final class MysqlPdo extends \Pdo\Mysql
{
    use HeldPdo;
}
