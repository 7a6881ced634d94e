<?php

// Laravel's loader requires this in place of each config file; see Boot\ConfigFiles.

declare(strict_types=1);

return Probe\Worker\Boot\ConfigFiles::next(get_defined_vars(), $this ?? null);
