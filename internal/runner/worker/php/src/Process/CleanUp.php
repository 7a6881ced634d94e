<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

use Probe\Worker\Record\FileStream;

/**
 * Tells whether a fork that has passed may skip PHP's own clean-up, where a crash would fail a plain run. It may not if a fork
 * that does nothing crashes there, or if it has run any code of an extension that PHP does not ship, or of FFI.
 *
 * A fork starts with no page of a library's code in its page table. So a page that is there shows that the fork has run that library.
 */
final class CleanUp
{
    /** The extensions that come with PHP, and are tested with it. FFI is left out, since it runs any library. */
    private const SHIPPED = 'bcmath bz2 calendar core ctype curl date dba dom enchant exif fileinfo filter ftp gd gettext gmp hash iconv intl json ldap lexbor libxml'
        .' mbstring mysqli mysqlnd odbc openssl pcntl pcre pdo pdo_dblib pdo_firebird pdo_mysql pdo_odbc pdo_pgsql pdo_sqlite pgsql phar posix random readline'
        .' reflection session shmop simplexml snmp soap sockets sodium spl sqlite3 standard sysvmsg sysvsem sysvshm tidy tokenizer uri xml xmlreader xmlwriter'
        .' xsl zend_opcache zip zlib';

    /** How long the trial of an exit may take, in milliseconds. An extension may hang in a fork. */
    private const PATIENCE = 1000;

    /** @var list<array{int, positive-int}>|null the first page and the number of pages of each other extension's code, or null if no fork may skip */
    private static ?array $code = null;

    private static int $extensions = 0;

    /** The warm parent calls it before its first fork. */
    public static function examine(): void
    {
        if (PHP_OS_FAMILY === 'Linux' && self::trialExitsWell()) {
            self::$extensions = count(get_loaded_extensions());
            self::$code = self::findCode();
        }
    }

    public static function mayBeSkipped(): bool
    {
        $code = self::$code;
        if ($code === null || count(get_loaded_extensions()) !== self::$extensions) {
            return false;
        }

        return $code === [] || FileStream::unseen(static fn (): bool => self::countRun($code) === 0);
    }

    private static function trialExitsWell(): bool
    {
        $pid = pcntl_fork();
        if ($pid === 0) {
            exit(0);
        }
        for ($waited = 0; $pid > 0 && $waited < self::PATIENCE; $waited++) {
            if (pcntl_waitpid($pid, $status, WNOHANG) === $pid) {
                return $status === 0;
            }
            usleep(1000);
        }
        if ($pid > 0) {
            posix_kill($pid, SIGKILL);
            pcntl_waitpid($pid, $status);
        }

        return false;
    }

    /** @return list<array{int, positive-int}>|null null if the use of some extension would not show, as when it is linked into PHP */
    private static function findCode(): ?array
    {
        $names = array_map(static fn (string $name): string => strtr(strtolower($name), ' ', '_'), get_loaded_extensions());
        $others = array_diff($names, explode(' ', self::SHIPPED));
        if ($others === []) {
            return [];
        }
        $maps = (string) @file_get_contents('/proc/self/maps');
        if (! preg_match('/^KernelPageSize: +(\d+) kB/m', (string) @file_get_contents('/proc/self/smaps', length: 1024), $size)) {
            return null;
        }
        $page = 1024 * (int) $size[1];
        $code = [];
        foreach ($others as $name) {
            if (! preg_match_all('#^(\w+)-(\w+) r-xp .*/'.preg_quote($name, '#').'\.so$#m', $maps, $ranges, PREG_SET_ORDER)) {
                return null;
            }
            foreach ($ranges as [, $start, $end]) {
                $code[] = [intdiv((int) hexdec($start), $page), max(1, intdiv((int) hexdec($end) - (int) hexdec($start), $page))];
            }
        }

        // This process has started each extension. A sandbox that does not show that would show no fork's use either.
        return self::countRun($code) === count($code) ? $code : null;
    }

    /**
     * @param  list<array{int, positive-int}>  $code
     * @return int|null how many of the ranges have a page in this process's table, or null if that cannot be read
     */
    private static function countRun(array $code): ?int
    {
        set_error_handler(static fn (): bool => true);
        try {
            $run = 0;
            foreach ($code as [$first, $pages]) {
                $entries = (string) file_get_contents('/proc/self/pagemap', offset: 8 * $first, length: 8 * $pages);
                if (strlen($entries) !== 8 * $pages) {
                    return null;
                }
                // The top bit of an entry says that the page is present.
                $run += (int) (min(unpack('q*', $entries) ?: [0]) < 0);
            }

            return $run;
        } finally {
            restore_error_handler();
        }
    }
}
