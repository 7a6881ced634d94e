<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared;

use Closure;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Protocol\Setup;
use Probe\Worker\Protocol\Slot;
use ReflectionClass;
use ReflectionMethod;

/** Remembers, within a fork, the results of pure work that every test's boot does again. */
final class Boot
{
    /** @var array<string, list<ReflectionMethod>>|null null while this is switched off */
    private static ?array $modelMethods = null;

    public static function install(Hooks $hooks, Setup $setup, Slot $slot): void
    {
        $parsed = [];
        $hooks->around('Dotenv\Parser\Parser', 'parse', static function (Closure $original, array $arguments) use (&$parsed): array {
            return $parsed[$arguments[0]] ??= $original(...$arguments);
        }, required: false);

        new Listings($hooks, new StoredIcons($setup, $slot));
        new Closures($hooks);
        CompiledRoutes::install($hooks);

        // At each boot Carbon gives its translator the same messages again, and the first date in words then
        // merges every copy so far. A copy of the last one changes nothing.
        $hooks->replaceShared(
            'Symfony\Component\Translation\Translator',
            '/\$this->resources\[\$locale\]\[\] = (\[\$format, \$resource, \$domain\]);/',
            'if ($format !== "array" || array_slice($this->resources[$locale] ?? [], -1) !== [$1]) { $0 }',
        );

        self::$modelMethods = [];
        $hooks->replaceShared(
            'Illuminate\Database\Eloquent\Model',
            '/(function bootTraits\(\)[^}]*foreach \()\(new ReflectionClass\(\$class\)\)->getMethods\(\)/',
            '$1\\\\'.addslashes(self::class).'::modelMethods($class)',
        );
    }

    /**
     * Eloquent looks through a model's hundreds of methods for those that boot or initialise a
     * trait, by name or by attribute. The rest cannot match.
     *
     * @param  class-string  $class
     * @return list<ReflectionMethod>
     */
    public static function modelMethods(string $class): array
    {
        if (self::$modelMethods === null) {
            return (new ReflectionClass($class))->getMethods();
        }

        return self::$modelMethods[$class] ??= array_values(array_filter(
            (new ReflectionClass($class))->getMethods(),
            static fn (ReflectionMethod $method): bool => preg_match('/^(boot|initialize)/i', $method->name) || $method->getAttributes() !== [],
        ));
    }
}
