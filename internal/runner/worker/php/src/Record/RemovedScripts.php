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

    /** @var array<string, true> those that were written to or moved after they ran, so that their last text says nothing of what ran */
    private array $overwritten = [];

    private int $bytes = 0;

    /** Call it on PHP's own file:// wrapper, before a file is written to, moved or replaced. */
    public function noteWrite(string $file): void
    {
        $script = self::includedAs($file);
        if ($script !== null) {
            $this->overwritten[$script] = true;
            unset($this->texts[$script]);
        }
    }

    /** Call it on PHP's own file:// wrapper, before a file is removed. */
    public function keep(string $file): void
    {
        $script = self::includedAs($file);
        if ($script === null || isset($this->overwritten[$script])) {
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

    /** The real path of a file that is there and has run, or null for any other. */
    private static function includedAs(string $file): ?string
    {
        $script = realpath($file);

        return $script !== false && in_array($script, get_included_files(), true) ? $script : null;
    }
}
