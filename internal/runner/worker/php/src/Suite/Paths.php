<?php

declare(strict_types=1);

namespace Probe\Worker\Suite;

/** Converts between this machine's paths and the project-relative ones that jobs carry. */
final class Paths
{
    public function __construct(public readonly string $root) {}

    public function absolute(string $path): string
    {
        return str_starts_with($path, '/') ? $path : "$this->root/$path";
    }

    /** A path outside the project stays absolute. */
    public function relative(string $path): string
    {
        if (str_contains($path, '/.') || str_contains($path, '//')) {
            $path = realpath($path) ?: $path;
        }

        return $this->shorten($path);
    }

    /** As relative(), but by the text alone. */
    public function shorten(string $path): string
    {
        return str_starts_with($path, "$this->root/") ? substr($path, strlen($this->root) + 1) : $path;
    }
}
