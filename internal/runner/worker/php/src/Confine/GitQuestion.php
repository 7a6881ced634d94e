<?php

declare(strict_types=1);

namespace Probe\Worker\Confine;

/** Recognises the commands with which apps ask git for their version, often in a layout that every page uses. */
final class GitQuestion
{
    /** Unquoted or simply quoted words, with nothing that a shell would expand or act on. */
    private const PLAIN_WORDS = '#^(?:(?:[\w%=:,./@+-]|\'[\w%=:,./@+-]*\'|"[\w%=:,./@+-]*")++ *+)++$#D';

    private const QUESTION = '/^(exec )?git (describe|rev-parse|rev-list|log|branch --show-current *$)( |$)/';

    /** Options that write a file, read input or start another program. Git takes any clear abbreviation. */
    private const DOES_MORE = '/ --(ou|std|ext|textc|show-sig|parseopt)|%G/';

    public static function isAskedBy(Attempt $attempt): bool
    {
        $line = (string) preg_replace('# 2> ?(/dev/null|&1)$#', '', $attempt->detail);
        $words = str_replace(['"', "'"], '', $line);

        return $attempt->kind === Attempt::PROGRAM && preg_match(self::PLAIN_WORDS, $line) && preg_match(self::QUESTION, $words) && ! preg_match(self::DOES_MORE, $words);
    }
}
