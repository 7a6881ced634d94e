<?php

declare(strict_types=1);

namespace Probe\Worker\Boot;

use Closure;
use Illuminate\Container\Container;
use Illuminate\Routing\Router;
use Probe\Worker\Protocol\Setup;
use Probe\Worker\Protocol\Slot;
use Probe\Worker\Record\ContentCache;
use Probe\Worker\Record\FileStream;
use Probe\Worker\Suite\Paths;
use ReflectionFunction;
use UnitEnum;

/** Hashes values so that equal ones match in any slot of any checkout. */
final class Fingerprint
{
    private const MAX_OBJECT_DEPTH = 4;

    /** @var array<string, string> */
    private readonly array $local;

    /** @var array<string, CachedSource> */
    private array $sources = [];

    private readonly ContentCache $cache;

    public readonly string $root;

    public readonly Paths $paths;

    /** The folder of the packages, with its slash. */
    public readonly string $vendor;

    public function __construct(Setup $setup, Slot $slot)
    {
        $this->root = $setup->root;
        $this->paths = $setup->paths;
        $this->cache = new ContentCache("$slot->hooks/sources");
        $this->vendor = $setup->vendorPrefix();
        $this->local = array_diff_key([$slot->folder => '<slot>', $this->vendor => '<vendor>/', $this->root => '<root>', (string) getenv('UNIQUE_TEST_TOKEN') => '<token>'], ['' => 0]);
    }

    public function of(mixed $value): string
    {
        return hash('xxh3', serialize($this->plain($value, 0)));
    }

    public function source(string $file): CachedSource
    {
        return $this->sources[$file] ??= new CachedSource(FileStream::unseen(static fn (): string => is_file($file) ? (string) file_get_contents($file) : ''), $this->cache);
    }

    public function isOwn(string $file): bool
    {
        return str_starts_with($file, "$this->root/") && ! str_starts_with($file, $this->vendor);
    }

    private function plain(mixed $value, int $depth): mixed
    {
        if (is_array($value)) {
            $plain = [];
            foreach ($value as $key => $item) {
                $plain[is_string($key) && str_contains($key, '/') ? strtr($key, $this->local) : $key] = is_bool($item) || is_int($item) ? $item : $this->plain($item, $depth);
            }

            return $plain;
        }

        return match (true) {
            is_string($value) => strlen($value) < 4 ? $value : strtr(self::withoutIdentity($value), $this->local),
            is_scalar($value), $value === null => $value,
            $value instanceof UnitEnum => (object) [$value::class, $value->name],
            ! is_object($value), $value instanceof Container, $value instanceof Router, $depth >= self::MAX_OBJECT_DEPTH => (object) [get_debug_type($value)],
            $value instanceof Closure => (object) $this->plain($this->code(new ReflectionFunction($value)), $depth + 1),
            default => (object) [get_debug_type($value), $this->plain(get_mangled_object_vars($value), $depth + 1)],
        };
    }

    /** A serialised closure holds its object's id, and a signature that follows from that. */
    private static function withoutIdentity(string $text): string
    {
        return str_contains($text, 'SerializableClosure') ? (string) preg_replace('/s:4:"(self";s:32:"\w+|hash";s:44:"[^"]+)";/', '', $text) : $text;
    }

    /** @return list<mixed> a package's closure is known by its place, and the project's by its text */
    private function code(ReflectionFunction $function): array
    {
        $file = (string) $function->getFileName();
        $code = $this->isOwn($file) ? $this->source($file)->lines((int) $function->getStartLine(), (int) $function->getEndLine()) : [$function->getShortName()[0] === '{' ? '' : $function->name, $function->getStartLine()];

        return [$file, $code, $function->getStaticVariables()];
    }
}
