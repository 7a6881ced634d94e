<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

/**
 * The text of the scripts that a process has run and then removed, as Mockery does with each class that it makes up. The runner
 * reads every script for misspelt class names, and would otherwise have to assume the worst of these.
 */
final class RemovedScripts
{
    private const MAX_BYTES = 1 << 20;

    /** @var array<string, string> by their real paths. A path that was used again has each text, one after the other */
    public array $texts = [];

    private int $bytes = 0;

    /** Call it on PHP's own file:// wrapper, before a file is removed. */
    public function keep(string $file): void
    {
        $script = realpath($file);
        if ($script === false || ! in_array($script, get_included_files(), true)) {
            return;
        }
        $this->bytes += (int) filesize($script);
        $text = $this->bytes <= self::MAX_BYTES ? file_get_contents($script) : false;
        if ($text === false) {
            unset($this->texts[$script]);
        } else {
            $this->texts[$script] = ($this->texts[$script] ?? '')."\n$text";
        }
    }
}
