<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use Closure;
use Dotenv\Repository\RepositoryInterface;
use Illuminate\Support\Env;

/** Stands in for the source of env() during a migration, to learn which variables that reads. */
final class VariableSpy implements RepositoryInterface
{
    /** @var array<string, true> */
    private array $names = [];

    private function __construct(private readonly RepositoryInterface $real) {}

    /** @return array<string, true> the variables that the work read */
    public static function over(Closure $work): array
    {
        $install = Closure::bind(static fn (RepositoryInterface $repository): object => Env::$repository = $repository, null, Env::class);
        $spy = new self(Env::getRepository());
        $install($spy);
        try {
            $work();
        } finally {
            $install($spy->real);
        }

        return $spy->names;
    }

    public function has(string $name): bool
    {
        $this->names[$name] = true;

        return $this->real->has($name);
    }

    public function get(string $name): ?string
    {
        $this->names[$name] = true;

        return $this->real->get($name);
    }

    public function set(string $name, string $value): bool
    {
        return $this->real->set($name, $value);
    }

    public function clear(string $name): bool
    {
        return $this->real->clear($name);
    }
}
