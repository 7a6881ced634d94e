<?php

declare(strict_types=1);

/**
 * @var int $a
 * @var int $b
 */
return $a + $b === $b + $a;
