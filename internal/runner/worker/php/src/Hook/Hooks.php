<?php

declare(strict_types=1);

namespace Probe\Worker\Hook;

use Closure;
use Composer\Autoload\ClassLoader;
use Probe\Worker\Protocol\Slot;
use Probe\Worker\Record\ContentCache;
use Probe\Worker\Record\FileStream;
use Probe\Worker\Record\Taps;
use Probe\Worker\Standby\Preloaded;
use ReflectionClass;
use RuntimeException;

/**
 * The one way in which Probe steps into PHPUnit, Pest and Laravel: an autoloader, ahead of
 * Composer's, that serves a class with some of its methods wrapped. Nothing on disk changes.
 */
final class Hooks
{
    /** @var array<string, Closure> by "Class::method"; static because the wrapped methods must find it */
    private static array $handlers = [];

    /** @var array<string, array<string, bool>> for each class, its methods and whether each must exist */
    private array $methods = [];

    /** @var array<string, array<string, bool>> the same for each class that has been served, as it was then */
    private array $served = [];

    /** @var array<string, array{string, string}> */
    private array $replacements = [];

    /** Whether to serve every class that FileStream::$rewrite changes, and not only the hooked ones. Opcache would serve it as it is on disk. */
    public bool $rewritesAll = false;

    public function __construct(private readonly ClassLoader $composer, private readonly Slot $slot)
    {
        spl_autoload_register($this->load(...), prepend: true);
    }

    /**
     * Serves a class with a pattern in its source replaced, through the shared opcache. That suits a
     * large, hot class, but only with a replacement that is right for every job and that none needs.
     */
    public function replaceShared(string $class, string $pattern, string $replacement): void
    {
        $this->replacements[$class] = [$pattern, $replacement];
    }

    /**
     * Calls $handler($original, $arguments, $object) in place of a method. A later handler wraps
     * an earlier one. A class that is not installed is never hooked, which is not an error.
     *
     * @param  Closure(Closure, list<mixed>, mixed): mixed  $handler  its third argument is null for a static method
     * @param  bool  $required  whether an installed class without the method is an error
     */
    public function around(string $class, string $method, Closure $handler, bool $required = true): void
    {
        $key = "$class::$method";
        $inner = self::$handlers[$key] ?? null;
        Preloaded::expectHook($class, $method, $required);
        if ($inner === null && $required && ! Preloaded::has($class) && (class_exists($class, false) || trait_exists($class, false))) {
            throw new RuntimeException("$class was loaded by Composer's autoload files, before Probe could hook it");
        }
        $this->methods[$class][$method] = $required || ($this->methods[$class][$method] ?? false);
        self::$handlers[$key] = $inner === null ? $handler : static fn (Closure $original, array $arguments, ?object $object): mixed => $handler(
            static fn (mixed ...$passed): mixed => $inner($original, $passed, $object),
            array_values($arguments),
            $object,
        );
    }

    /** The taps for the project whose classes this serves. */
    public function taps(): Taps
    {
        return new Taps(dirname((string) (new ReflectionClass($this->composer))->getFileName(), 2), $this->slot);
    }

    /** @return array<string, bool> the methods that were wrapped as the class loaded, and whether each had to exist */
    public function served(string $class): array
    {
        return $this->served[$class] ?? [];
    }

    /**
     * The source of a class with these methods wrapped.
     *
     * @param  array<string, bool>  $methods  each with whether it must exist
     */
    public static function wrapped(string $class, string $file, array $methods, Slot $slot): string
    {
        $source = (string) file_get_contents($file);
        $wrap = static fn (): string => MethodWrapper::wrap($source, $class, $methods);

        return (string) (new ContentCache("$slot->analyses-wrapped"))->get(json_encode($methods).$source, $wrap);
    }

    /**
     * A standby may have wrapped a method that its job does not hook.
     *
     * @param  list<mixed>  $arguments
     */
    public static function call(string $key, Closure $original, array $arguments, ?object $object): mixed
    {
        return isset(self::$handlers[$key]) ? self::$handlers[$key]($original, $arguments, $object) : $original(...$arguments);
    }

    private function load(string $class): void
    {
        $isHooked = isset($this->methods[$class]) || isset($this->replacements[$class]);
        $found = $isHooked || $this->rewritesAll ? $this->composer->findFile($class) : false;
        if ($found === false) {
            return;
        }
        $file = (string) realpath($found);
        if (! $isHooked) {
            $source = FileStream::unseen(static fn (): ?string => FileStream::$rewrite?->__invoke($file, (string) file_get_contents($file)));
            if ($source !== null) {
                SourceStream::requireAs($file, $source);
            }

            return;
        }
        if (isset($this->replacements[$class])) {
            [$pattern, $replacement] = $this->replacements[$class];
            $rewrite = static fn (string $source): string => (string) preg_replace($pattern, $replacement, $source, 1);
            $tapped = FileStream::unseen(static fn (): ?string => FileStream::$rewrite?->__invoke($file, $rewrite((string) file_get_contents($file))));
            if ($tapped !== null) {
                SourceStream::requireAs($file, $tapped);

                return;
            }
            FileStream::unseen(static function () use ($file, $rewrite): void {
                SourceStream::requireShared($file, $rewrite);
            });

            return;
        }
        $this->served[$class] = $this->methods[$class];
        SourceStream::requireAs($file, FileStream::unseen(function () use ($class, $file): string {
            $source = self::wrapped($class, $file, $this->methods[$class], $this->slot);

            return FileStream::$rewrite?->__invoke($file, $source) ?? $source;
        }));
    }
}
