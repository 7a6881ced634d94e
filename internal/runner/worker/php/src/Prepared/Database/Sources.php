<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Illuminate\Console\Command;
use PhpToken;
use PHPUnit\Framework\TestCase;
use Probe\Worker\Record\Markers;
use Probe\Worker\Record\Watch;
use Probe\Worker\Suite\Paths;
use ReflectionClass;
use ReflectionFunction;

/** The project's PHP source, for what watching cannot show: PHP does not tell when code that is already loaded runs. */
final class Sources
{
    /** A constant or property of a class whose name is computed, which no marker shows. */
    private const READS_ANY_CLASS = '/\$\w+::(?!class\b)|\bconstant\s*\(|\bnew\s+[$(]/';

    /** @var array<string, string> each file's text, less its comments */
    private array $code = [];

    /** @var array<string, list<string>>|null the loaded files, by each word that code may use for them */
    private ?array $loaded = null;

    /** @param string $vendor the packages' folder, with a slash at its end */
    public function __construct(public readonly Paths $paths, private readonly string $vendor) {}

    public function isPackage(string $path): bool
    {
        return str_starts_with($path, $this->vendor);
    }

    public function isProbe(string $path): bool
    {
        return str_starts_with($path, dirname(__DIR__, 3).'/');
    }

    public function isOwn(string $path): bool
    {
        return str_starts_with($path, '/') && ! $this->isPackage($path) && ! $this->isProbe($path);
    }

    /**
     * @param  array<string>  $files
     * @param  IdleCode|null  $except  where a match does not count
     * @return string|null the "path:line" of the first match
     */
    public function find(array $files, string $pattern, ?IdleCode $except = null): ?string
    {
        foreach ($files as $file) {
            preg_match_all($pattern, $this->code($file), $found, PREG_OFFSET_CAPTURE);
            foreach ($found[0] as [, $offset]) {
                $line = substr_count($this->code($file), "\n", 0, $offset) + 1;
                if (! $except?->has($file, $line)) {
                    return $this->paths->shorten($file).":$line";
                }
            }
        }

        return null;
    }

    /**
     * @param  array<string>  $files
     * @return array<string, true> the names in them, also inside strings
     */
    public function words(array $files): array
    {
        return self::wordsOf(implode("\n", array_map($this->code(...), $files)));
    }

    /**
     * Adds the project's loaded files whose class, function or command these files name, and so on.
     *
     * @param  array<string>  $files
     * @param  string  $text  more that may name one
     * @return list<string>
     */
    public function withWhatTheyName(array $files, string $text = ''): array
    {
        $this->loaded ??= $this->index();
        $all = [];
        $words = self::wordsOf($text);
        do {
            $all += array_fill_keys($files, true);
            $words += $this->words($files);
            // Laravel finds a model's factory by its name.
            $factories = isset($words['::factory']) ? array_map(static fn (int|string $word): string => "{$word}Factory", array_keys($words)) : [];
            $named = array_intersect_key($this->loaded, $words + array_flip($factories));
            $files = array_diff(array_unique(array_merge(...array_values($named))), array_keys($all));
        } while ($files !== []);

        return array_keys($all);
    }

    /**
     * Code can reach a class that is loaded already without naming it. Markers show whether it ran one of its methods.
     *
     * @param  array<string>  $ran  the files that are known to have run
     * @return list<string> the files of the project's loaded classes, other than tests, that the work may have used
     */
    public function classesThatMayHaveRun(Watch $watch, array $ran, ?Markers $markers): array
    {
        $markersTell = $markers !== null && $this->find($ran, self::READS_ANY_CLASS) === null;
        $files = [];
        foreach (self::declared() as $class) {
            $file = (string) $class->getFileName();
            if ($class->isAnonymous() || ! $this->isOwn($file) || ! is_file($file) || is_subclass_of($class->name, TestCase::class)) {
                continue;
            }
            if (! $markersTell || ! $markers->hasServed($file) || in_array(hash_file('xxh128', $file), $watch->entered, true)) {
                $files[$file] = true;
            }
        }

        return array_keys($files);
    }

    /**
     * Opcache serves a script that was included before without a sign, as when a seeder requires its data.
     *
     * @param  array<string>  $files
     * @return list<string> the project's loaded scripts whose file name these files have in a string
     */
    public function scriptsNamedBy(array $files): array
    {
        $words = $this->words($files);

        return array_values(array_filter(get_included_files(), fn (string $script): bool => isset($words[basename($script)]) && $this->isOwn($script)));
    }

    /** The file's text, less its comments. It is read once. */
    public function code(string $file): string
    {
        return $this->code[$file] ??= self::withoutComments($file);
    }

    public static function withoutComments(string $file): string
    {
        return implode('', array_map(
            static fn (PhpToken $token): string => $token->is([T_COMMENT, T_DOC_COMMENT]) ? str_repeat("\n", substr_count($token->text, "\n")) : $token->text,
            @PhpToken::tokenize(is_file($file) ? (string) file_get_contents($file) : ''),
        ));
    }

    /** @return array<string, true> */
    private static function wordsOf(string $text): array
    {
        // Names that are no variable or member; the same with what joins a command's or a file's name; and one static call.
        preg_match_all('/(?<![\w$])(?<!->)(?<!::)[a-z_]\w*/i', $text, $names);
        preg_match_all('/(?<=[\'"\/])[\w:.-]+|::factory\b/', $text, $joined);

        return array_fill_keys([...$names[0], ...$joined[0]], true);
    }

    /** @return list<ReflectionClass<object>> */
    public static function declared(): array
    {
        return array_map(static fn (string $name): ReflectionClass => new ReflectionClass($name), [...get_declared_classes(), ...get_declared_interfaces(), ...get_declared_traits()]);
    }

    /** @return array<string, list<string>> */
    private function index(): array
    {
        $index = [];
        foreach (self::declared() as $class) {
            [$name, $file] = [$class->name, (string) $class->getFileName()];
            if ($class->isAnonymous() || ! $this->isOwn($file) || ! is_file($file)) {
                continue;
            }
            $index[class_basename($name)][] = $file;
            if (is_subclass_of($name, Command::class)) {
                $defaults = $class->getDefaultProperties();
                $index[(string) strtok($defaults['signature'] ?? $defaults['name'] ?? '', " \n{")][] = $file;
            }
        }
        foreach (get_defined_functions()['user'] as $name) {
            $function = new ReflectionFunction($name);
            $file = (string) $function->getFileName();
            if ($this->isOwn($file) && is_file($file)) {
                $index[$function->getShortName()][] = $file;
            }
        }

        return $index;
    }
}
