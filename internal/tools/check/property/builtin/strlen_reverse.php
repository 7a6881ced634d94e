<?php

declare(strict_types=1);

/** @var string $input */
return strlen(strrev($input)) === strlen($input);
