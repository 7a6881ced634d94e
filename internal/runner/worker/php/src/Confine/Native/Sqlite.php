<?php

declare(strict_types=1);

namespace Probe\Worker\Confine\Native;

/** What confined code gets in place of PHP's SQLite3. */
final class Sqlite extends \SQLite3
{
    use ConfinedSqlite;
}
