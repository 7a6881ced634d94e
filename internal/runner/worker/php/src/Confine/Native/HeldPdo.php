<?php

declare(strict_types=1);

namespace Probe\Worker\Confine\Native;

use PDO;
use PDOStatement;

/** Has a PDO object ask its Hold before anything that could commit. */
trait HeldPdo
{
    /** @param array<int, mixed>|null $options */
    public function __construct(string $dsn, ?string $username = null, #[\SensitiveParameter] ?string $password = null, ?array $options = null)
    {
        parent::__construct(Hold::connecting($this, $dsn), $username, $password, $options);
    }

    public function exec(string $statement): int|false
    {
        Hold::sending($this, $statement);

        return parent::exec($statement);
    }

    public function query(string $query, ?int $fetchMode = null, mixed ...$fetchModeArgs): PDOStatement|false
    {
        Hold::sending($this, $query);

        return parent::query($query, $fetchMode, ...$fetchModeArgs);
    }

    /** @param array<int, mixed> $options */
    public function prepare(string $query, array $options = []): PDOStatement|false
    {
        Hold::sending($this, $query);

        return parent::prepare($query, $options);
    }

    public function beginTransaction(): bool
    {
        return Hold::on($this)?->begin($this) ?? parent::beginTransaction();
    }

    public function commit(): bool
    {
        return Hold::on($this)?->commit($this) ?? parent::commit();
    }

    public function rollBack(): bool
    {
        return Hold::on($this)?->rollBack($this) ?? parent::rollBack();
    }

    public function inTransaction(): bool
    {
        return Hold::on($this)?->seemsInTransaction() ?? parent::inTransaction();
    }

    public function setAttribute(int $attribute, mixed $value): bool
    {
        // MySQL commits when this is turned on.
        if ($attribute === PDO::ATTR_AUTOCOMMIT && Hold::on($this) !== null) {
            return true;
        }

        return parent::setAttribute($attribute, $value);
    }
}
