<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

/**
 * A fork drops the scripts whose includes Probe must see, such as migrations. It names each to its parent, so that CacheChanges
 * can tell that waste from a test's. A message that is lost only leaves more scripts under suspicion.
 */
final class OwnDrops
{
    /** @var array<resource> the ends to read and to write. Every fork inherits both, since any may become a parent */
    private static array $ends = [];

    /** The warm parent calls it before its first fork. */
    public static function listen(): void
    {
        self::$ends = function_exists('stream_socket_pair') ? (stream_socket_pair(STREAM_PF_UNIX, STREAM_SOCK_STREAM, 0) ?: []) : [];
        foreach (self::$ends as $end) {
            stream_set_blocking($end, false);
        }
    }

    /** @param array<string> $scripts */
    public static function drop(array $scripts): void
    {
        $message = '';
        foreach (ScriptCache::isOn() ? array_filter($scripts, opcache_is_script_cached(...)) : [] as $script) {
            $before = CacheChanges::wastedNow();
            opcache_invalidate($script, true);
            $message .= sprintf("\0%d %s\n", CacheChanges::wastedNow() - $before, realpath($script) ?: $script);
        }
        if ($message !== '' && is_resource(self::$ends[1] ?? null)) {
            @fwrite(self::$ends[1], $message);
        }
    }

    /** @return array<string, int> the bytes that were wasted since the last call, by script */
    public static function take(): array
    {
        $messages = is_resource(self::$ends[0] ?? null) ? (string) stream_get_contents(self::$ends[0]) : '';
        preg_match_all('/\x00(\d+) ([^\x00]+)\n/', $messages, $drops, PREG_SET_ORDER);
        $wasted = [];
        foreach ($drops as [, $bytes, $script]) {
            $wasted[$script] = ($wasted[$script] ?? 0) + (int) $bytes;
        }

        return $wasted;
    }
}
