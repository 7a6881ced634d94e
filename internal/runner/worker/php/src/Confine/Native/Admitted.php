<?php

declare(strict_types=1);

namespace Probe\Worker\Confine\Native;

/**
 * Has a script's own subclass of a client ask before it is made, as its parent would have to.
 *
 * @phpstan-ignore trait.unused (Rewriter adds it to the project's classes)
 */
trait Admitted
{
    public function __construct(mixed ...$arguments)
    {
        Functions::admitClass(parent::class);
        if (method_exists(parent::class, '__construct')) {
            parent::__construct(...$arguments);
        }
    }
}
