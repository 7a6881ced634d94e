<?php

declare(strict_types=1);

namespace Probe\Worker\Confine\Native;

use Probe\Worker\Confine\Overlay;

/** PHP's glob(), over the files as an overlay shows them. It must be called on PHP's own file:// wrapper. */
final class Glob
{
    public function __construct(private readonly Overlay $overlay, private readonly int $flags) {}

    /** @return list<string> */
    public function find(string $pattern): array
    {
        $hasBraces = defined('GLOB_BRACE') && $this->flags & GLOB_BRACE;
        if ($hasBraces && preg_match('/^(.*?)\{((?:[^{}]++|\{(?2)\})*)\}(.*)$/s', $pattern, $parts)) {
            $choices = preg_split('/(\{(?:[^{}]++|(?1))*\})(*SKIP)(*FAIL)|,/', $parts[2]) ?: [];

            return array_merge(...array_map(fn (string $choice): array => $this->find($parts[1].$choice.$parts[3]), $choices));
        }
        $paths = [''];
        foreach (explode('/', $pattern) as $depth => $segment) {
            $paths = array_merge(...array_map(fn (string $path): array => $this->below($depth === 0 ? '' : "$path/", $segment), $paths));
        }
        $found = [];
        foreach ($paths as $path) {
            $shown = $this->overlay->open($path, 'r');
            if ($this->flags & GLOB_ONLYDIR ? is_dir($shown) : file_exists($shown) || is_link($shown)) {
                $found[] = $this->flags & GLOB_MARK && is_dir($shown) ? rtrim($path, '/').'/' : $path;
            }
        }
        sort($found, SORT_STRING);

        return $found === [] && $this->flags & GLOB_NOCHECK ? [$pattern] : $found;
    }

    /**
     * @param  string  $folder  is empty, or ends with a slash
     * @return list<string>
     */
    private function below(string $folder, string $segment): array
    {
        if (strpbrk($segment, '*?[\\') === false) {
            return [$folder.$segment];
        }
        $listed = $folder === '' ? '.' : $folder;
        $entries = is_dir($this->overlay->open($listed, 'r')) ? @$this->overlay->entries($listed) : [];
        $matches = array_filter($entries ?: [], fn (string $entry): bool => fnmatch($segment, $entry, FNM_PERIOD | ($this->flags & GLOB_NOESCAPE ? FNM_NOESCAPE : 0)));

        return array_values(array_map(static fn (string $entry): string => $folder.$entry, $matches));
    }
}
