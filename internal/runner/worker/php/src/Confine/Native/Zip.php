<?php

declare(strict_types=1);

namespace Probe\Worker\Confine\Native;

/** What confined code gets in place of PHP's ZipArchive. */
final class Zip extends \ZipArchive
{
    use ConfinedZip;
}
