<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

/**
 * The text of the scripts that a process has run and then replaced or removed, as Mockery does with each class that it makes up.
 * The runner reads every script for misspelt class names, and can no longer read these itself.
 *
 * Its methods must be called on PHP's own file:// wrapper, before the change.
 */
final class FormerScripts
{
    private const MAX_BYTES = 4 << 20;

    /** @var list<string|null> null stands for one that could not be kept */
    private array $texts = [];

    /** @var array<string, true> the real paths of those that the process has removed, and has not made again */
    private array $removed = [];

    private int $bytes = 0;

    public function noteWrite(string $file): void
    {
        $this->keep($file);
        if ($this->removed !== []) {
            unset($this->removed[realpath(dirname($file)).'/'.basename($file)]);
        }
    }

    public function noteRemoval(string $file): void
    {
        $script = $this->keep($file);
        if ($script !== null) {
            $this->removed[$script] = true;
        }
    }

    /** @return array{former_scripts: list<string|null>, removed_scripts: list<string>} */
    public function report(): array
    {
        return ['former_scripts' => $this->texts, 'removed_scripts' => array_keys($this->removed)];
    }

    /** Returns the file's real path if it is a script that has run. */
    private function keep(string $file): ?string
    {
        $script = realpath($file);
        if ($script === false || ! in_array($script, get_included_files(), true)) {
            return null;
        }
        $this->bytes += (int) filesize($script);
        $text = $this->bytes <= self::MAX_BYTES ? file_get_contents($script) : false;
        $this->texts[] = $text === false ? null : $text;

        return $script;
    }
}
