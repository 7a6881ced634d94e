<?php

declare(strict_types=1);

namespace Probe\Worker\Suite;

use CompileError;
use PhpToken;
use Probe\Worker\Events\Detail;

/** Parses scripts, and runs none of them. */
final class Syntax
{
    /**
     * @param  list<string>  $files  relative to the project
     * @return list<array{file: string, fault: Detail}> those that do not parse
     */
    public static function problems(Paths $paths, array $files): array
    {
        $problems = [];
        foreach ($files as $file) {
            try {
                @PhpToken::tokenize((string) @file_get_contents($paths->absolute($file)), TOKEN_PARSE);
            } catch (CompileError $error) {
                $problems[] = ['file' => $file, 'fault' => Detail::make($error::class, $error->getMessage(), ["$file:{$error->getLine()}"])];
            }
        }

        return $problems;
    }
}
