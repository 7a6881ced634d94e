<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use Probe\Worker\Record\FileStream;
use ReflectionClass;

/** What a test class's traits and source say about its use of the database. */
final class TestClass
{
    /** Calls that reach a database past Laravel's queries: through a PDO object, another client or a program. */
    public const GOES_AROUND = '/\bget(Raw|Read)?Pdo\b|\bnew\s+\\\\?(PDO|mysqli)\b|\bPDO::connect|\b(pg|mysqli)_connect\b|(?<![\w$>:])((shell_)?exec|system|passthru|p(roc_)?open)\s*\(/i';

    private const DEPENDS_ON_OTHERS = '/\bDepends(External|OnClass)|@depends\s.*::/';

    /** @var list<string> without their namespaces */
    private readonly array $traits;

    private ?string $source = null;

    private ?bool $goesAround = null;

    /** @param class-string $name */
    public function __construct(public readonly string $name, private readonly TestClasses $classes)
    {
        $this->traits = array_values(array_map(class_basename(...), class_uses_recursive($name)));
    }

    public function uses(string ...$traits): bool
    {
        return array_intersect($this->traits, $traits) !== [];
    }

    public function migratesAfresh(): bool
    {
        return $this->uses('RefreshDatabase', 'DatabaseMigrations', 'DatabaseTruncation');
    }

    public function hasNoTrait(): bool
    {
        return ! $this->migratesAfresh() && ! $this->uses('DatabaseTransactions');
    }

    public function mayGoAroundLaravel(): bool
    {
        return $this->goesAround ??= preg_match(self::GOES_AROUND, $this->source()) === 1;
    }

    public function dependsOnOthers(): bool
    {
        return preg_match(self::DEPENDS_ON_OTHERS, $this->source()) === 1;
    }

    /** That of the class, its parents and its traits, apart from those of packages. */
    private function source(): string
    {
        return $this->source ??= FileStream::unseen(function (): string {
            $classes = [$this->name, ...array_values(class_parents($this->name) ?: []), ...array_values(class_uses_recursive($this->name))];
            $files = array_map(static fn (string $class): string => class_exists($class) || trait_exists($class) ? (string) (new ReflectionClass($class))->getFileName() : '', $classes);
            // Pest makes the class, and notes its file there.
            $files[] = (string) ((new ReflectionClass($this->name))->getStaticProperties()['__filename'] ?? '');

            return implode("\n", array_map(file_get_contents(...), array_filter($files, $this->classes->isProjects(...))));
        });
    }
}
