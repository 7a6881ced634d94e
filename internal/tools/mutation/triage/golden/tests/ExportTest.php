<?php

declare(strict_types=1);

use App\Export;
use PHPUnit\Framework\TestCase;

final class ExportTest extends TestCase
{
    public function test_every_row_is_written_once(): void
    {
        $rows = array_map(strval(...), range(1, 1200));
        $written = '';
        (new Export)->run($rows, function (string $text) use (&$written): void {
            $written .= $text;
        });
        $this->assertSame(implode("\n", $rows)."\n", $written);
    }

    public function test_banner(): void
    {
        $this->assertStringStartsWith("Orders\n---", (new Export)->banner('Orders'));
    }

    public function test_pages(): void
    {
        $this->assertSame(4, (new Export)->pages(100, 25));
    }

    public function test_separator(): void
    {
        $this->assertSame('|', (new Export)->separator(['separator' => '|']));
        $this->assertSame(';', (new Export)->separator([]));
    }
}
