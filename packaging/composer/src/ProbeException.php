<?php

declare(strict_types=1);

namespace Probe;

use RuntimeException;

/** Probe could not be asked, or gave no answer. */
final class ProbeException extends RuntimeException
{
}
