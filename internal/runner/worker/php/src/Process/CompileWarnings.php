<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

use CompileError;
use RuntimeException;

/**
 * Before PHP 8.5, the process that puts a script in opcache does not pass the compiler's warnings to its error handler;
 * only later ones do. This loads such scripts in a spare child, without running them, to learn whether a job missed any.
 */
final class CompileWarnings
{
    /**
     * @param  list<string>  $cached  scripts that opcache has, though their files may have changed or gone since
     * @param  list<string>  $uncached  those that it has dropped. Their files as they are now must stand in, so nothing is known if one has gone
     * @return ''|'deprecation'|'unknown'|'warning'
     */
    public static function worstOf(array $cached, array $uncached): string
    {
        if (PHP_VERSION_ID >= 80500) {
            return '';
        }
        if (array_filter($uncached, is_file(...)) !== $uncached) {
            return 'unknown';
        }
        $raised = self::raisedBy($cached, 'opcache.validate_timestamps').self::raisedBy($uncached, 'opcache.enable');

        return str_contains($raised, 'w') ? 'warning' : (str_contains($raised, 'd') ? 'deprecation' : '');
    }

    /**
     * The include that caches a script misses the compiler's warnings, and running the job again is no cure if it writes the script anew.
     * Compiling declares a script's functions, so this tries only one that has been included already.
     */
    public static function compilesQuietly(string $script): bool
    {
        if (! in_array(realpath($script), get_included_files(), true)) {
            return false;
        }
        $isQuiet = true;
        set_error_handler(static function () use (&$isQuiet): bool {
            $isQuiet = false;

            return true;
        });
        try {
            return @opcache_compile_file($script) && $isQuiet;
        } catch (CompileError) {
            return false;
        } finally {
            restore_error_handler();
        }
    }

    /**
     * @param  list<string>  $scripts
     * @param  string  $switchedOff  the setting that the child does without
     */
    private static function raisedBy(array $scripts, string $switchedOff): string
    {
        $scripts = array_values(preg_grep('#^'.preg_quote(dirname(__DIR__, 2), '#').'/#', $scripts, PREG_GREP_INVERT) ?: []);
        $raised = '';
        while (substr_count($raised, '.') < count($scripts)) {
            $more = self::replay(array_slice($scripts, substr_count($raised, '.')), $switchedOff);
            if ($more === '') {
                return 'w';
            }
            $raised .= $more;
        }

        return $raised;
    }

    /**
     * The child dies of a script that declares a function a second time, but only after it has reported that script's warnings.
     *
     * @param  list<string>  $scripts
     * @return string a dot for each script that the child began, and a d or a w for each deprecation or warning
     */
    private static function replay(array $scripts, string $switchedOff): string
    {
        [$ours, $theirs] = stream_socket_pair(STREAM_PF_UNIX, STREAM_SOCK_STREAM, 0) ?: throw new RuntimeException('cannot make a pair of sockets');
        $pid = pcntl_fork();
        if ($pid === 0) {
            set_error_handler(static fn (int $level, string $message, string $file): bool => $file === __FILE__ || fwrite($theirs, $level === E_DEPRECATED ? 'd' : 'w'));
            error_reporting(0);
            ini_set('opcache.dups_fix', '1');
            ini_set($switchedOff, '0');
            foreach ($scripts as $script) {
                fwrite($theirs, '.');
                try {
                    opcache_compile_file($script);
                } catch (CompileError) {
                    // A test has broken the file since it was loaded.
                }
            }
            posix_kill((int) getmypid(), SIGKILL);
        }
        fclose($theirs);
        $raised = '';
        while (! feof($ours)) {
            $raised .= @fread($ours, 8192);
        }
        while ($pid > 0 && pcntl_waitpid($pid, $status) !== $pid) {
            // Interrupted by the child's own signal.
        }

        return $raised;
    }
}
