<?php

declare(strict_types=1);

namespace App;

use ArrayObject;
use DomainException;

final class Door
{
    /**
     * @param  ArrayObject<int, string>  $audit  the record of entries that the law requires
     * @param  ArrayObject<int, string>  $debug  shown to developers, and off in production
     */
    public function __construct(private readonly ArrayObject $audit, private readonly ArrayObject $debug) {}

    public function open(string $name, bool $hasBadge, bool $isEmployed): string
    {
        $this->debug->append("asked by $name");
        if ($name === '') {
            throw new DomainException('Who is it?');
        }
        if ($hasBadge && $isEmployed) {
            $this->audit->append($name);

            return 'open';
        }

        return 'shut';
    }

    public function floorName(int $floor): string
    {
        if ($floor === 0) {
            return 'ground';
        }

        return $floor < 0 ? 'basement' : 'upstairs';
    }
}
