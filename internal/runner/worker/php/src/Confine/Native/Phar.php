<?php

declare(strict_types=1);

namespace Probe\Worker\Confine\Native;

/** What confined code gets in place of PHP's Phar. */
final class Phar extends \Phar
{
    use ConfinedPhar;
}
