<?php

declare(strict_types=1);

namespace Probe\Worker\Confine\Native;

use Closure;
use Probe\Worker\Record\FileStream;

/** Stands in for PHP's phar:// wrapper, which opens its archive without a stream, and leads it to the overlay's copy. */
final class PharStream
{
    private const SCHEME = 'phar://';

    /** @var resource|null set by PHP */
    public mixed $context = null;

    private static bool $isInstalled = false;

    private mixed $handle = null;

    public static function install(): void
    {
        if (in_array('phar', stream_get_wrappers(), true)) {
            stream_wrapper_unregister('phar');
            self::$isInstalled = stream_wrapper_register('phar', self::class);
        }
    }

    public static function uninstall(): void
    {
        if (self::$isInstalled) {
            self::$isInstalled = false;
            stream_wrapper_restore('phar');
        }
    }

    public function stream_open(string $url, string $mode): bool
    {
        $changes = $mode[0] !== 'r' || str_contains($mode, '+');
        $this->handle = self::natively($url, $changes, fn (string $url): mixed => fopen($url, $mode, false, $this->context));

        return $this->handle !== false;
    }

    /** @param positive-int $count */
    public function stream_read(int $count): string|false
    {
        return fread($this->handle, $count);
    }

    public function stream_write(string $bytes): int|false
    {
        return fwrite($this->handle, $bytes);
    }

    public function stream_eof(): bool
    {
        return feof($this->handle);
    }

    public function stream_seek(int $offset, int $whence): bool
    {
        return fseek($this->handle, $offset, $whence) === 0;
    }

    public function stream_tell(): int
    {
        return (int) ftell($this->handle);
    }

    public function stream_flush(): bool
    {
        return fflush($this->handle);
    }

    /** @return array<int|string, int>|false */
    public function stream_stat(): array|false
    {
        return fstat($this->handle);
    }

    public function stream_set_option(): bool
    {
        return false;
    }

    public function stream_close(): void
    {
        if (is_resource($this->handle)) {
            fclose($this->handle);
        }
    }

    /** @return array<int|string, int>|false */
    public function url_stat(string $url): array|false
    {
        return self::natively($url, false, stat(...));
    }

    public function dir_opendir(string $url): bool
    {
        $this->handle = self::natively($url, false, opendir(...));

        return $this->handle !== false;
    }

    public function dir_readdir(): string|false
    {
        return readdir($this->handle);
    }

    public function dir_rewinddir(): bool
    {
        rewinddir($this->handle);

        return true;
    }

    public function mkdir(string $url): bool
    {
        return self::natively($url, true, mkdir(...));
    }

    public function rmdir(string $url): bool
    {
        return self::natively($url, true, rmdir(...));
    }

    public function unlink(string $url): bool
    {
        return self::natively($url, true, unlink(...));
    }

    public function rename(string $from, string $to): bool
    {
        return self::natively($from, true, static fn (string $from): bool => rename($from, self::redirect($to, true) ?? $to));
    }

    /** Gives work the address in the overlay, on PHP's own wrapper. It is false where there is none. */
    private static function natively(string $url, bool $changes, Closure $work): mixed
    {
        self::uninstall();
        set_error_handler(static fn (): bool => true);
        try {
            $url = self::redirect($url, $changes);

            return $url === null ? false : $work($url);
        } finally {
            restore_error_handler();
            self::install();
        }
    }

    /** Null for a change to an archive that is named by its alias, which could lead to any real file. */
    private static function redirect(string $url, bool $changes): ?string
    {
        $path = substr($url, strlen(self::SCHEME));
        $archive = self::archiveIn($path);
        if ($archive === null) {
            return $changes ? null : $url;
        }
        $standIn = self::SCHEME.($changes ? Files::toChange($archive) : Files::toRead($archive));
        // With phar.readonly, PHP deletes only from a tar or zip archive that it has read before.
        $top = $changes ? opendir("$standIn/") : false;
        if ($top !== false) {
            closedir($top);
        }

        return $standIn.substr($path, strlen($archive));
    }

    /** The start of the path that is a file, or else the start that PHP would make an archive at. */
    private static function archiveIn(string $path): ?string
    {
        for ($start = $path; $start !== dirname($start); $start = dirname($start)) {
            $found = Files::toRead($start);
            if (FileStream::unseen(static fn (): bool => is_file($found))) {
                return $start;
            }
        }

        return preg_match('#^.*?\.(phar|tar|zip)\b[^/]*#s', $path, $parts) ? $parts[0] : null;
    }
}
