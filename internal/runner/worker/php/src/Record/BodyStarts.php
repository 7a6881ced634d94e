<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

use PhpToken;

/**
 * Finds where each method, function and closure of a script starts to run. The runner's package `outline`
 * follows the same rule, and records the file whole unless both have found the same places.
 */
final class BodyStarts
{
    /** What may stand between a function's name and its body, besides what parentheses enclose. */
    private const SIGNATURE = '/^([(:?|&]|[\w\x80-\xff\\\\]+)$/D';

    /** @var list<PhpToken> without space and comments */
    private readonly array $tokens;

    private function __construct(string $source)
    {
        $this->tokens = array_values(array_filter(@PhpToken::tokenize($source), static fn (PhpToken $token): bool => ! $token->isIgnorable()));
    }

    /** @return array<int, bool> the offset after each body's `{` or `=>`, in order, and whether it is an arrow function's */
    public static function in(string $source): array
    {
        $script = new self($source);
        $starts = [];
        foreach ($script->tokens as $at => $token) {
            $open = $token->is([T_FUNCTION, T_FN]) && ! $script->is($at - 1, T_DOUBLE_COLON) ? $script->opening($at) : null;
            if ($open !== null) {
                $starts[$open->pos + strlen($open->text)] = $token->is(T_FN);
            }
        }
        ksort($starts);

        return $starts;
    }

    /** An arrow function that returns a reference has none, since its expression must stay a variable. */
    private function opening(int $keyword): ?PhpToken
    {
        [$at, $isArrow] = [$keyword + 1, $this->is($keyword, T_FN)];
        if (! $isArrow && $this->is($at, '&')) {
            $at++;
        }
        if (! $isArrow && preg_match('/^[\w\x80-\xff]+$/D', $this->tokens[$at]->text ?? '')) {
            $at++;
        }
        if (! $this->is($at, '(')) {
            return null;
        }
        for ($depth = 0; isset($this->tokens[$at]) && ($depth > 0 || preg_match(self::SIGNATURE, $this->tokens[$at]->text)); $at++) {
            $depth += (int) $this->is($at, ord('(')) - (int) $this->is($at, ord(')'));
        }

        return $this->is($at, $isArrow ? T_DOUBLE_ARROW : ord('{')) ? $this->tokens[$at] : null;
    }

    private function is(int $at, int|string $kind): bool
    {
        return isset($this->tokens[$at]) && $this->tokens[$at]->is($kind);
    }
}
