<?php

declare(strict_types=1);

namespace Probe\Worker\Confine\Native;

use Probe\Worker\Laravel\Connections;
use SQLite3;

/** Has an SQLite3 object work on the overlay's copy of its file. Where it has the real file, a write is refused. */
trait ConfinedSqlite
{
    public function __construct(string $filename, int $flags = SQLITE3_OPEN_READWRITE | SQLITE3_OPEN_CREATE, string $encryptionKey = '')
    {
        $this->openConfined($filename, $flags, $encryptionKey);
    }

    public function open(string $filename, int $flags = SQLITE3_OPEN_READWRITE | SQLITE3_OPEN_CREATE, string $encryptionKey = ''): void
    {
        $this->openConfined($filename, $flags, $encryptionKey);
    }

    private function openConfined(string $filename, int $flags, string $encryptionKey): void
    {
        $isFile = Connections::sqliteFile($filename) !== null;
        $opened = $isFile ? Files::database($filename) : $filename;
        parent::open($opened, $flags, $encryptionKey);
        if ($isFile && ! Files::areConfined()) {
            // A change to the schema is one to SQLite's own table.
            $writes = [SQLite3::INSERT, SQLite3::UPDATE, SQLite3::DELETE];
            $this->setAuthorizer(static fn (int $action): int => Hold::$advice !== null && in_array($action, $writes, true) ? throw Hold::refusal('A write through SQLite3') : SQLite3::OK);
        }
    }
}
