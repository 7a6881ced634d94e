<?php

declare(strict_types=1);

namespace Probe\Worker\Hook;

/**
 * Runs source under the name of a real file. Opcache ignores a private scheme, so the source never
 * reaches a sibling process, while __DIR__, reflection and traces all see the real path.
 */
final class SourceStream
{
    private const SCHEME = 'probe-source';

    /** @var resource|null set by PHP */
    public mixed $context = null;

    private static string $next = '';

    private static int $mtime = 0;

    private string $unread = '';

    public static function requireAs(string $file, string $source): void
    {
        if (! in_array(self::SCHEME, stream_get_wrappers(), true)) {
            stream_wrapper_register(self::SCHEME, self::class);
        }
        self::$next = $source;
        require self::SCHEME.'://'.$file;
    }

    /**
     * Compiles a rewritten file into the shared cache, by standing in for file:// until PHP has read it.
     * If the file is there already, or there is no cache, it is left to Composer.
     */
    public static function requireShared(string $file, \Closure $rewrite): void
    {
        if (! ini_get('opcache.enable_cli') || ! function_exists('opcache_is_script_cached') || opcache_is_script_cached($file)) {
            return;
        }
        $probe = fopen($file, 'r');
        if ($probe === false || stream_get_meta_data($probe)['wrapper_type'] !== 'plainfile') {
            return;
        }
        self::serveOnce($file, $rewrite((string) stream_get_contents($probe)));
        require $file;
    }

    /** Has the shared cache hold this source for the file, without running it. */
    public static function replaceCached(string $file, string $source): void
    {
        opcache_invalidate($file, true);
        self::serveOnce($file, $source);
        opcache_compile_file($file);
    }

    /** @param-out string $openedPath */
    public function stream_open(string $url, string $mode, int $options, ?string &$openedPath): bool
    {
        if (str_starts_with($url, self::SCHEME)) {
            $openedPath = substr($url, strlen(self::SCHEME.'://'));
        } else {
            $openedPath = $url;
            stream_wrapper_restore('file');
        }
        $this->unread = self::$next;

        return true;
    }

    public function stream_read(int $count): string
    {
        $chunk = substr($this->unread, 0, $count);
        $this->unread = substr($this->unread, $count);

        return $chunk;
    }

    public function stream_eof(): bool
    {
        return $this->unread === '';
    }

    /** @return array{size: int, mtime: int} */
    public function stream_stat(): array
    {
        return ['size' => strlen($this->unread), 'mtime' => self::$mtime];
    }

    public function stream_set_option(int $option, int $first, ?int $second): bool
    {
        return false;
    }

    /** The next file that PHP opens gives this source. */
    private static function serveOnce(string $file, string $source): void
    {
        self::$next = $source;
        self::$mtime = (int) filemtime($file);
        stream_wrapper_unregister('file');
        stream_wrapper_register('file', self::class);
    }
}
