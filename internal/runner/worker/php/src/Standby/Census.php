<?php

declare(strict_types=1);

namespace Probe\Worker\Standby;

use Closure;
use Composer\Autoload\ClassLoader;
use Illuminate\Foundation\AliasLoader;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Process\Declarations;
use Probe\Worker\Protocol\Channel;
use ReflectionClass;
use ReflectionFunction;

/** Tells the runner which of the packages' classes a fork had to load, so that the next standby can have them. */
final class Census
{
    /** @var array<string, int> has as keys the classes of a standby, and those that Composer's `autoload.files` loaded, perhaps by their paths */
    private readonly array $before;

    /** @param string $vendor how the path of each script of a package begins */
    public function __construct(private readonly ClassLoader $composer, private readonly Hooks $hooks, private readonly string $vendor)
    {
        $this->before = array_flip(Declarations::soFar());
    }

    public function report(Channel $channel): void
    {
        $classes = [];
        $ownPrefixes = $this->ownPrefixes();
        foreach (array_filter(Declarations::soFar(), fn (string $name): bool => ! isset($this->before[$name]) && ! Preloaded::wasLeftOut($name)) as $name) {
            $class = new ReflectionClass($name);
            $isShadowed = array_filter($ownPrefixes, static fn (string $prefix): bool => str_starts_with($name, $prefix)) !== [];
            if ($class->name === $name && ! $isShadowed && $this->isFromComposer($class)) {
                $classes[$name] = array_filter((array) PackageClass::of($class, $this->hooks->served($name)));
            }
        }
        $scripts = array_diff(get_included_files(), Preloaded::files());
        $ofPackages = array_filter($scripts, fn (string $script): bool => str_starts_with($script, $this->vendor));
        // The runner has another working folder, so a relative path would tell it nothing.
        $temporary = str_starts_with(sys_get_temp_dir(), '/') ? sys_get_temp_dir() : '';
        $channel->census($classes, array_values(array_filter($scripts, $this->isOwn(...))), array_values($ofPackages), $temporary, $this->mayOverride());
    }

    /**
     * Pest, for one, loads files of its own in place of some of PHPUnit's.
     *
     * @param  ReflectionClass<object>  $class
     */
    private function isFromComposer(ReflectionClass $class): bool
    {
        $file = (string) $class->getFileName();

        return str_starts_with($file, $this->vendor) && ! $class->isAnonymous() && realpath((string) $this->composer->findFile($class->name)) === $file;
    }

    /** @return list<string> the namespaces that Composer looks for outside the packages, where a new file could replace a package's class */
    private function ownPrefixes(): array
    {
        $isOwn = fn (string $folder): bool => $this->isOwn(realpath($folder).'/');
        $prefixes = array_merge_recursive($this->composer->getPrefixesPsr4(), $this->composer->getPrefixes());

        return array_keys(array_filter($prefixes, static fn (array $folders): bool => array_filter($folders, $isOwn) !== []));
    }

    /** Whether the script is neither a package's nor Probe's. */
    private function isOwn(string $script): bool
    {
        return ! str_starts_with($script, $this->vendor) && ! str_starts_with($script, dirname(__DIR__, 2).'/');
    }

    /** Whether the project could have put a class of its own in the place of one that a standby has. */
    private function mayOverride(): bool
    {
        $aliases = class_exists(AliasLoader::class, false) ? array_keys(AliasLoader::getInstance()->getAliases()) : [];
        if (array_filter(array_map(strval(...), $aliases), Preloaded::has(...)) !== []) {
            return true;
        }
        foreach (spl_autoload_functions() as $autoloader) {
            if ($autoloader === [$this->composer, 'loadClass']) {
                return false;
            }
            // A private method cannot be made a closure from here.
            $code = is_array($autoloader) ? new ReflectionClass($autoloader[0]) : new ReflectionFunction(Closure::fromCallable($autoloader));
            if ($this->isOwn((string) $code->getFileName())) {
                return true;
            }
        }

        return false;
    }
}
