<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

use Composer\Autoload\ClassLoader;
use PhpToken;
use Probe\Worker\Hook\SourceStream;
use Probe\Worker\Record\CachedStat;
use ReflectionClass;

/**
 * PHP remembers its last stat(), and forgets it when it reads any file. A plain run reads each script that
 * it includes, and opcache reads none, so a test could measure a file that has gone. This empties the stat
 * cache in the same places: when Composer loads a class, and at the start of each script that may be loaded otherwise.
 */
final class StatCache
{
    /** Test files, the test framework's script and Composer's own load before any test. */
    private const LOADED_EARLY = '#Test\.php$|/(phpunit|pest|autoload\.php)$|/composer/(autoload_\w+|installed|platform_check)\.php$#';

    /** Laravel stats another file just before it includes one of these. */
    private const LOADED_BY_LARAVEL = '#^(bootstrap|config|routes|(resources/)?lang|database/migrations)/#';

    private const REQUIRES_CLASS = '/\b(?:require|include)(?:_once)?\b[^;\n]*?\b([A-Z]\w*\.php)[\'"]/';

    /** @var array<string, bool> the scripts that should empty the stat cache, and whether opcache's copy does */
    private array $rewritten = [];

    /** @var array<string, array<string, true>> the packages' scripts that Composer can load, by their file names. They are too many to rewrite them all */
    private array $packageClasses = [];

    /** @var array<string, true> the file names that some script requires */
    private array $requiredNames = [];

    /** @var array<string, string> the file names of the scripts that an earlier call compiled and rewrote. Each is looked at only if that may not do */
    private array $restored = [];

    public function __construct(private readonly string $root, private readonly string $vendor) {}

    /** Whether reading a file empties the stat cache in this PHP, and opcache may spare it the reading. */
    public static function differsFromPlain(): bool
    {
        return CachedStat::IS_EMPTIED_BY_IO && ScriptCache::isOn();
    }

    public static function clearOnAutoload(): void
    {
        $loader = new ReflectionClass(ClassLoader::class);
        if (! self::differsFromPlain() || ! $loader->hasProperty('includeFile')) {
            return;
        }
        $include = static function (string $file): void {
            clearstatcache();
            include $file;
        };
        $loader->setStaticPropertyValue('includeFile', $include->bindTo(null, null));
    }

    /** @param list<string> $scripts those that a fork is about to drop from opcache */
    public function expectAgain(array $scripts): void
    {
        $this->considerAll(array_keys(array_intersect_key($this->restored, array_flip($scripts))));
        $this->rewritten = array_fill_keys(array_intersect($scripts, array_keys($this->rewritten)), false) + $this->rewritten;
    }

    /**
     * @param  list<string>  $compiled  the scripts that the last fork compiled into opcache
     * @param  array<string>  $restored  those that it took from the file cache
     */
    public function rewriteCached(array $compiled, array $restored): void
    {
        if (($compiled !== [] || $restored !== []) && self::differsFromPlain()) {
            $this->restored += array_combine($restored, array_map(basename(...), $restored));
            $this->considerAll($compiled);
            $this->considerAll(array_keys(array_intersect($this->restored, array_keys($this->requiredNames))));
            $required = array_intersect_key($this->packageClasses, $this->requiredNames);
            $this->rewritten += array_fill_keys(array_merge(...array_map(array_keys(...), array_values($required))), false);
        }
        $due = array_values(array_filter(array_keys($this->rewritten, false, true), opcache_is_script_cached(...)));
        // Two scripts that declare the same function cannot be compiled in one process.
        if ($due !== [] && ! self::recompile($due)) {
            array_map(static fn (string $script): bool => self::recompile([$script]), count($due) > 1 ? $due : []);
        }
        $this->rewritten = array_fill_keys($due, true) + $this->rewritten;
    }

    /** @param list<string> $scripts */
    private function considerAll(array $scripts): void
    {
        $composerFiles = $scripts === [] ? '' : (string) @file_get_contents("$this->vendor/composer/autoload_files.php");
        foreach ($scripts as $script) {
            unset($this->restored[$script]);
            $this->consider($script, $composerFiles);
        }
    }

    /** @param string $composerFiles the source of Composer's list of the scripts that it loads at the start */
    private function consider(string $script, string $composerFiles): void
    {
        $inPackage = str_starts_with($script, "$this->vendor/");
        if (! $inPackage && ! str_starts_with($script, "$this->root/")) {
            return;
        }
        $source = (string) @file_get_contents($script);
        preg_match_all(self::REQUIRES_CLASS, $source, $names);
        $this->requiredNames += array_fill_keys($names[1], true);
        if (preg_match(self::LOADED_EARLY, $script)) {
            return;
        }
        $isLoadedAnyway = $inPackage
            ? str_contains($composerFiles, "'".substr($script, strlen($this->vendor))."'")
            : preg_match(self::LOADED_BY_LARAVEL, substr($script, strlen($this->root) + 1)) && is_file("$this->root/artisan");
        if ($inPackage && self::isAutoloadable($script, $source)) {
            $this->packageClasses[basename($script)][$script] = true;
            unset($this->rewritten[$script]);
        } elseif (! $isLoadedAnyway) {
            $this->rewritten[$script] = false;
        }
    }

    /** Whether the script has a namespace, and a class of its own name. */
    private static function isAutoloadable(string $script, string $source): bool
    {
        $declaration = '/\b(class|interface|trait|enum)\s+'.preg_quote(basename($script, '.php'), '/').'\b/';

        return preg_match('/\bnamespace\s+[\w\\\\]+\s*[;{]/', $source) && preg_match($declaration, $source);
    }

    /**
     * Compiling declares a script's functions, so a spare child does it.
     *
     * @param  list<string>  $scripts
     * @return bool whether the child got through them all
     */
    private static function recompile(array $scripts): bool
    {
        $pid = pcntl_fork();
        if ($pid === 0) {
            try {
                error_reporting(0);
                ini_set('opcache.file_update_protection', '0');
                foreach ($scripts as $script) {
                    SourceStream::replaceCached($script, self::clearingFirst((string) file_get_contents($script)));
                }
                posix_kill((int) getmypid(), SIGKILL);
            } finally {
                exit(1);
            }
        }
        $status = 0;
        while ($pid > 0 && pcntl_waitpid($pid, $status) !== $pid) {
            // Interrupted by the child's own signal.
        }

        return pcntl_wifsignaled($status);
    }

    /** Puts the call after the statements that PHP wants first, and on the same line. */
    private static function clearingFirst(string $source): string
    {
        $tokens = PhpToken::tokenize($source);
        // A script with __halt_compiler() finds its data by a byte offset.
        if (! ($tokens[0] ?? null)?->is(T_OPEN_TAG) || stripos($source, '__halt_compiler') !== false) {
            return $source;
        }
        $offset = strlen($tokens[0]->text);
        $inHeader = false;
        foreach ($tokens as $token) {
            if ($token->is([T_DECLARE, T_NAMESPACE])) {
                $inHeader = true;
            } elseif ($inHeader && $token->is([';', '{'])) {
                $inHeader = false;
                $offset = $token->pos + 1;
            } elseif ($token->is(T_CLOSE_TAG) && $inHeader) {
                return $source;
            } elseif (! $inHeader && ! $token->isIgnorable()) {
                break;
            }
        }

        return substr_replace($source, ' \clearstatcache(); ', $offset, 0);
    }
}
