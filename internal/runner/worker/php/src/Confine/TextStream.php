<?php

declare(strict_types=1);

namespace Probe\Worker\Confine;

/** An open script whose text is in memory. It has no time, so opcache does not keep it for other forks. */
final class TextStream
{
    private int $offset = 0;

    public function __construct(private readonly string $text) {}

    public function stream_read(int $count): string
    {
        $piece = substr($this->text, $this->offset, $count);
        $this->offset += strlen($piece);

        return $piece;
    }

    public function stream_eof(): bool
    {
        return $this->offset === strlen($this->text);
    }

    /** @return array{size: int, mtime: int} */
    public function stream_stat(): array
    {
        return ['size' => strlen($this->text), 'mtime' => 0];
    }
}
