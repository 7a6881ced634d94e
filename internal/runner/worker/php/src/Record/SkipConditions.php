<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

use PhpToken;

/**
 * Reads the conditions under which a script makes a call, and tells whether they ask only for recorded
 * inputs, as `if (config('database.default') === 'sqlite')` does. Whatever is not known to is taken not to.
 */
final class SkipConditions
{
    /** Functions and methods whose result follows from their arguments and from what a record holds. */
    private const RECORDED_CALLS = '/^(config|env|getenv|extension_loaded|(class|interface|trait|enum|function|method|file)_exists|is_(file|dir|null)|phpversion|version_compare|ini_get'
        .'|(base|app|config|database|resource|public|storage)_path|in_array|str_(contains|starts_with|ends_with)|stri?pos|strto(lower|upper)|substr|getDriverName|connection|test)$/i';

    private const RECORDED_CONSTANTS = '/^(true|false|null|PHP_\w+|DIRECTORY_SEPARATOR)$/i';

    private const NAME = [T_STRING, T_NAME_QUALIFIED, T_NAME_FULLY_QUALIFIED];

    /** Tokens that read nothing by themselves. */
    private const NEUTRAL = [
        T_IF, T_TRY, T_RETURN, T_STATIC, T_CLASS, T_EMPTY, T_ISSET, T_DIR, T_CONSTANT_ENCAPSED_STRING, T_LNUMBER, T_DNUMBER, T_OBJECT_OPERATOR, T_DOUBLE_COLON,
        '(', ')', '[', ']', ',', '.', '!', '<', '>', '<=', '>=', '==', '===', '!=', '!==', '&&', '||', '??', T_LOGICAL_AND, T_LOGICAL_OR, '$this', '$_ENV', '$_SERVER',
    ];

    /** With these, braces do not show what a statement depends on. */
    private const UNBRACED = [T_ENDIF, T_ENDFOR, T_ENDFOREACH, T_ENDWHILE, T_ENDSWITCH, T_GOTO];

    /** @var list<PhpToken> without space and comments */
    private readonly array $tokens;

    public function __construct(string $source)
    {
        $this->tokens = array_values(array_filter(@PhpToken::tokenize($source), static fn (PhpToken $token): bool => ! $token->isIgnorable()));
    }

    /** Whether recorded inputs alone decide that the function around this call gets to it. */
    public function areRecordedFor(string $called, int $line): bool
    {
        $found = false;
        foreach ($this->tokens as $at => $token) {
            $isCall = $token->line === $line && strcasecmp($token->text, $called) === 0;
            if ($token->is(self::UNBRACED) || ($isCall && ! $this->isReachedOnRecordedInputs($at))) {
                return false;
            }
            $found = $found || $isCall;
        }

        return $found;
    }

    /** The first ->skip() of Pest's whose condition may rest on more. */
    public function lineOfUnrecordedPestSkip(): ?int
    {
        foreach ($this->tokens as $at => $token) {
            if ($token->text !== 'skip' || ! $this->is($at - 1, T_OBJECT_OPERATOR) || ! $this->is($at + 1, '(')) {
                continue;
            }
            $first = $at + 2 + (int) $this->is($at + 2, T_STATIC);
            if ($this->is($first, T_FN)) {
                while (isset($this->tokens[$first]) && ! $this->is($first - 1, T_DOUBLE_ARROW)) {
                    $first++;
                }
            }
            if (! $this->asksOnlyForRecorded($first, $this->partner($at + 1, 1)) || $this->functionStart($this->statementStart($at)) === null) {
                return $token->line;
            }
        }

        return null;
    }

    /** An earlier `return` is a condition too. */
    private function isReachedOnRecordedInputs(int $call): bool
    {
        $start = $this->functionStart($call);
        if ($start === null) {
            return false;
        }
        for ($at = $start; $at < $call; $at++) {
            if ($this->is($at, T_RETURN) && $this->functionStart($at) === null) {
                return false;
            }
        }

        return true;
    }

    /** Walks out from a token to the start of its function or script. Null if a condition on the way may rest on more. */
    private function functionStart(int $at): ?int
    {
        if (! $this->asksOnlyForRecorded($this->statementStart($at), $at)) {
            return null;
        }
        while (--$at >= 0) {
            if ($this->is($at, '}')) {
                $at = $this->partner($at, -1);
            } elseif ($this->is($at, '{')) {
                $header = $this->statementStart($at);
                if ($this->declaresFunction($header, $at)) {
                    return $at;
                }
                if (! $this->asksOnlyForRecorded($header, $at)) {
                    return null;
                }
            }
        }

        return 0;
    }

    /** Whether the tokens before a brace are a function's head. A closure within a condition's parentheses is not. */
    private function declaresFunction(int $header, int $brace): bool
    {
        for ($at = $brace - 1; $at >= $header && ! $this->is($at, T_FUNCTION); $at--) {
            $at = $this->is($at, ')') ? $this->partner($at, -1) : $at;
        }

        return $at >= $header;
    }

    private function statementStart(int $at): int
    {
        while (--$at >= 0 && ! $this->is($at, [';', '{', '}'])) {
            $at = $this->is($at, [')', ']']) ? $this->partner($at, -1) : $at;
        }

        return max(0, $at + 1);
    }

    /** @param int $end the position after the last token */
    private function asksOnlyForRecorded(int $at, int $end): bool
    {
        for (; $at < $end; $at++) {
            if (! ($this->is($at, self::NAME) ? $this->isRecordedName($at) : $this->is($at, self::NEUTRAL))) {
                return false;
            }
        }

        return true;
    }

    private function isRecordedName(int $at): bool
    {
        $name = ltrim($this->tokens[$at]->text, '\\');
        if ($this->is($at + 1, '(')) {
            // The Features classes of Fortify and Jetstream only read config.
            $isFeature = $this->is($at - 1, T_DOUBLE_COLON) && $this->is($at - 2, 'Features');

            return $isFeature || (preg_match(self::RECORDED_CALLS, $name) && ! $this->is($at - 2, ['$this', 'self', 'static']));
        }

        return $this->is($at + 1, T_DOUBLE_COLON) || $this->is($at - 1, T_DOUBLE_COLON) || preg_match(self::RECORDED_CONSTANTS, $name);
    }

    /**
     * The position of the bracket that pairs with the one at $at.
     *
     * @param  1|-1  $step  the direction in which it lies
     */
    private function partner(int $at, int $step): int
    {
        for ($depth = 0; isset($this->tokens[$at]); $at += $step) {
            $depth += (int) $this->is($at, ['(', '[', '{', T_DOLLAR_OPEN_CURLY_BRACES, T_ATTRIBUTE]) - (int) $this->is($at, [')', ']', '}']);
            if ($depth === 0) {
                break;
            }
        }

        return $at;
    }

    /** @param int|string|list<int|string> $kind */
    private function is(int $at, int|string|array $kind): bool
    {
        // A piece of an interpolated string may have any text.
        $token = $this->tokens[$at] ?? null;

        return $token !== null && ! $token->is(T_ENCAPSED_AND_WHITESPACE) && $token->is($kind);
    }
}
