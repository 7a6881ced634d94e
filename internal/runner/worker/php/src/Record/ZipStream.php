<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

use Probe\Worker\Confine\Native\Files;

/** Stands in for PHP's zip:// wrapper, which opens its archive without a stream. Like that one, it only reads. */
final class ZipStream
{
    /** Set by PHP. */
    public mixed $context = null;

    private mixed $entry = null;

    public static function install(): void
    {
        if (in_array('zip', stream_get_wrappers(), true)) {
            stream_wrapper_unregister('zip');
            stream_wrapper_register('zip', self::class);
        }
    }

    public function stream_open(string $url, string $mode): bool
    {
        [$archive, $entry] = explode('#', substr($url, strlen('zip://')), 2) + [1 => ''];
        $url = 'zip://'.Files::toRead(Calls::open($archive))."#$entry";
        stream_wrapper_restore('zip');
        try {
            $this->entry = @fopen($url, $mode, false, $this->context);
        } finally {
            self::install();
        }

        return $this->entry !== false;
    }

    /** @param positive-int $count */
    public function stream_read(int $count): string|false
    {
        return fread($this->entry, $count);
    }

    public function stream_eof(): bool
    {
        return feof($this->entry);
    }

    public function stream_seek(int $offset, int $whence): bool
    {
        return @fseek($this->entry, $offset, $whence) === 0;
    }

    public function stream_tell(): int
    {
        return (int) ftell($this->entry);
    }

    /** @return array<int|string, int>|false */
    public function stream_stat(): array|false
    {
        return fstat($this->entry);
    }

    public function stream_set_option(): bool
    {
        return false;
    }

    public function url_stat(): bool
    {
        return false;
    }
}
