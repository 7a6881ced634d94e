<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

use Closure;
use Illuminate\Filesystem\Filesystem;
use Illuminate\Translation\FileLoader;
use Illuminate\Translation\Translator;
use PhpToken;
use Probe\Worker\Hook\Hooks;
use ReflectionClass;
use Throwable;

/**
 * Lets a test depend on the translations that it looked up, in place of their files. The translator gets such a
 * file without the recorder's knowledge, so any other use of the file is still recorded as that of the whole.
 */
final class Translations
{
    /** The translator's methods that touch its lines. Each is hooked, or gives none of them away. */
    private const KNOWN = ['has', 'get', 'getLine', 'addLines', 'load', 'isLoaded', 'setLoaded'];

    /** Most apps have no file of their own for these. */
    private const LARAVELS_GROUPS = ['auth', 'pagination', 'passwords', 'validation'];

    /** A script with only these tokens gives the same value wherever it is compiled. */
    private const LITERAL = [
        T_RETURN, T_DECLARE, T_ARRAY, T_CONSTANT_ENCAPSED_STRING, T_LNUMBER, T_DOUBLE_ARROW, T_CLOSE_TAG,
        '[', ']', '(', ')', ',', '.', ';', '=', 'strict_types', 'true', 'false', 'null',
    ];

    private const SECRET_NAME = '/PASS|PWD|SECRET|KEY|TOKEN|PIN|OTP|SALT|AUTH|CREDENTIAL|_URL$|DSN/i';

    /** @var array<string, array{hash: string, text: string, lines: mixed}> each file, as it was first read */
    private array $files = [];

    /** @var array<string, array<string, true>> the files behind each group of lines, which is named by its namespace, name and locale */
    private array $filesOf = [];

    /** @var array<string, array<int|string, true>> the keys that were looked up in each group */
    private array $keysOf = [];

    /** @var array<string, true> the groups that were read all at once */
    private array $whole = [];

    /** The group that Laravel's own loader is loading. */
    private ?string $loading = null;

    /** The name of the group that any loader is loading. For a sentence, that is its text up to the first dot. */
    private ?string $sought = null;

    /** @var array<string, bool> for each class of translator, whether it reads its lines only in the known ways */
    private array $plain = [];

    public function __construct(Hooks $hooks, private readonly ObservedInputs $observed, private readonly string $root, private readonly string $vendor)
    {
        $hooks->around(Translator::class, 'load', $this->load(...), required: false);
        foreach (['get' => 2, 'has' => 1] as $method => $localeAt) {
            $hooks->around(Translator::class, $method, function (Closure $original, array $arguments, Translator $translator) use ($localeAt): mixed {
                $locale = ($arguments[$localeAt] ?? null) ?: (fn (): mixed => $this->locale)->call($translator);
                $this->lookUp(self::group(['*', '*', $locale]), $arguments[0]);

                return $original(...$arguments);
            }, required: false);
        }
        $hooks->around(Translator::class, 'getLine', function (Closure $original, array $arguments): mixed {
            $this->lookUp(self::group($arguments), $arguments[3]);

            return $original(...$arguments);
        }, required: false);
        $hooks->around(Filesystem::class, 'exists', $this->exists(...), required: false);
        $hooks->around(Filesystem::class, 'getRequire', fn (Closure $original, array $arguments): mixed => $this->take($arguments[0], '.php') ?? $original(...$arguments), required: false);
        $hooks->around(Filesystem::class, 'get', fn (Closure $original, array $arguments): mixed => $this->take($arguments[0], '.json') ?? $original(...$arguments), required: false);
    }

    /** @return array<string, array{hash: string, keys: list<string>|null}> for each file, the keys that were looked up, or null for all */
    public function report(): array
    {
        $keys = $whole = $report = [];
        foreach ($this->filesOf as $group => $files) {
            foreach (array_keys($files) as $file) {
                $keys[$file] = ($keys[$file] ?? []) + ($this->keysOf[$group] ?? []);
                $whole[$file] = ($whole[$file] ?? false) || isset($this->whole[$group]) || self::hasMacros();
            }
        }
        foreach ($this->files as $file => ['hash' => $hash, 'text' => $text]) {
            $asked = array_map(strval(...), array_keys($keys[$file]));
            $report[$file] = ['hash' => $hash, 'keys' => $whole[$file] || ! self::mayBeStored($asked, $text) ? null : $asked];
        }

        return $report;
    }

    /** @param list<mixed> $arguments */
    private function load(Closure $original, array $arguments, Translator $translator): mixed
    {
        $outer = [$this->loading, $this->sought];
        $this->sought = is_string($arguments[1]) && ! in_array($arguments[1], self::LARAVELS_GROUPS, true) ? $arguments[1] : null;
        $this->loading = $this->isPlain($translator) ? self::group($arguments) : null;
        try {
            return $original(...$arguments);
        } finally {
            [$this->loading, $this->sought] = $outer;
        }
    }

    private function lookUp(string $group, mixed $key): void
    {
        if (is_string($key) || is_int($key)) {
            $this->keysOf[$group][$key] = true;
        } else {
            $this->whole[$group] = true;
        }
        // Work that other processes reuse knows only whole files.
        foreach ($this->observed->isTracing() ? array_keys($this->filesOf[$group] ?? []) : [] as $file) {
            FileStream::unseen(fn (): null => $this->observed->look($file, ObservedInputs::READ));
        }
    }

    /**
     * The recorder would take a look at a JSON file for a use of its content.
     *
     * @param  list<mixed>  $arguments
     */
    private function exists(Closure $original, array $arguments): mixed
    {
        if ($this->sought !== null && is_string($arguments[0]) && $this->missesGroup($arguments[0], $this->sought)) {
            return false;
        }
        if ($this->loading === null || ! is_string($arguments[0]) || ! str_ends_with($arguments[0], '.json')) {
            return $original(...$arguments);
        }

        return FileStream::unseen(function () use ($original, $arguments): mixed {
            $this->observed->look($arguments[0], ObservedInputs::FOUND);

            return $original(...$arguments);
        });
    }

    /** Whether the path is that of a group with no file. It would spell out the text, so the test depends on the folder's listing instead. */
    private function missesGroup(string $path, string $group): bool
    {
        return str_ends_with($path, "/$group.php") && FileStream::unseen(function () use ($path, $group): bool {
            if (file_exists($path)) {
                return false;
            }
            $folder = substr($path, 0, -strlen("/$group.php"));
            foreach (array_slice(explode('/', $group), 0, -1) as $name) {
                if (! is_dir("$folder/$name")) {
                    break;
                }
                $folder .= "/$name";
            }
            $this->observed->list($folder, is_dir($folder) ? (@scandir($folder) ?: []) : []);

            return true;
        });
    }

    /** What the loader is to get from one of the project's files: a script's value, or JSON text. With null, it must read the file itself. */
    private function take(mixed $given, string $extension): mixed
    {
        $group = $this->loading;
        if ($group === null || ! is_string($given) || ! str_ends_with($given, $extension) || $this->observed->isTracing() || $this->observed->bootOnly) {
            return null;
        }

        return FileStream::unseen(function () use ($given, $group, $extension): mixed {
            $file = $this->observed->unchanged($given);
            $isOwn = $file !== null && str_starts_with($file, "$this->root/") && ! str_starts_with($file, $this->vendor);
            $text = $isOwn && is_file($file) && is_readable($file) ? file_get_contents($file) : false;
            if ($file === null || $text === false) {
                return null;
            }
            $read = $this->files[$file] ?? [
                'hash' => hash('xxh128', $text).(fileperms($file) & 0100 ? 'x' : ''), 'text' => $text, 'lines' => $extension === '.php' ? self::evaluate($text) : $text,
            ];
            if ($read['lines'] === null || $read['text'] !== $text) {
                return null;
            }
            [$this->files[$file], $this->filesOf[$group][$file]] = [$read, true];

            return $read['lines'];
        });
    }

    /** @return array<mixed>|null null unless the script only returns an array that it spells out */
    private static function evaluate(string $script): ?array
    {
        $isOther = static fn (PhpToken $token): bool => ! $token->isIgnorable() && ! $token->is(self::LITERAL);
        $tokens = @PhpToken::tokenize($script);
        $text = implode(array_column(array_filter($tokens, static fn (PhpToken $token): bool => ! $token->isIgnorable() && ! $token->is(T_CONSTANT_ENCAPSED_STRING)), 'text'));
        // A string can be called, so a parenthesis must follow one of the two keywords.
        if (! str_starts_with($script, '<?php') || array_filter($tokens, $isOther) !== [] || preg_match('/(?<!array|declare)\(/i', $text)) {
            return null;
        }
        try {
            $lines = eval(substr($script, strlen('<?php')));
        } catch (Throwable) {
            return null;
        }

        return is_array($lines) ? $lines : null;
    }

    /** A loader or a translator of the app's own may make one line out of others. */
    private function isPlain(Translator $translator): bool
    {
        $loader = (fn (): mixed => $this->loader)->call($translator);
        if (! $loader instanceof FileLoader || $loader::class !== FileLoader::class) {
            return false;
        }

        return $this->plain[$translator::class] ??= FileStream::unseen(static fn (): bool => self::readsLinesInKnownWays(new ReflectionClass($translator)));
    }

    /** @param ReflectionClass<object> $class */
    private static function readsLinesInKnownWays(ReflectionClass $class): bool
    {
        $file = (string) $class->getFileName();
        if (! is_file($file)) {
            return false;
        }
        foreach (preg_split('/\bfunction\s+(?=\w)/', (string) file_get_contents($file)) ?: [] as $method) {
            if (preg_match('/->\s*(loaded\b|[{$])/', $method) && ($class->name !== Translator::class || ! in_array(strtok($method, '( '), self::KNOWN, true))) {
                return false;
            }
        }
        $bases = $class->name === Translator::class ? [] : array_filter([$class->getParentClass(), ...$class->getTraits()]);

        return ! in_array(false, array_map(self::readsLinesInKnownWays(...), $bases), true);
    }

    /** A macro is bound to the translator, and so can read all its lines. */
    private static function hasMacros(): bool
    {
        return (new ReflectionClass(Translator::class))->getStaticPropertyValue('macros', []) !== [];
    }

    /**
     * A record has a fast hash of each key that was missed, and an app may translate any text, such as an error with a password in it.
     *
     * @param  list<string>  $keys
     */
    private static function mayBeStored(array $keys, string $file): bool
    {
        $text = implode("\n", $keys);
        foreach ($_SERVER + $_ENV + getenv() as $name => $value) {
            $secret = is_string($value) && preg_match(self::SECRET_NAME, "$name") ? (parse_url($value, PHP_URL_PASS) ?: $value) : '';
            if (strlen($secret) >= 4 && str_contains($text, $secret) && ! str_contains($file, $secret)) {
                return false;
            }
        }

        return preg_match('//u', $text) === 1;
    }

    /** @param list<mixed> $arguments they start with the namespace, the group and the locale */
    private static function group(array $arguments): string
    {
        return implode("\0", array_map(static fn (mixed $part): string => is_scalar($part) || $part instanceof \Stringable ? (string) $part : '', array_slice($arguments, 0, 3)));
    }
}
