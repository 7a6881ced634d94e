<?php

declare(strict_types=1);

/** @var list<int> $input */
sort($input);
$once = $input;
sort($input);

return $input === $once;
