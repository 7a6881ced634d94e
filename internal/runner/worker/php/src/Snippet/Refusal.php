<?php

declare(strict_types=1);

namespace Probe\Worker\Snippet;

use RuntimeException;

/** A reason why there can be no verdict on a snippet. Its message starts with the error's id. */
final class Refusal extends RuntimeException
{
    public function __construct(string $id, string $message)
    {
        parent::__construct("$id: $message");
    }
}
