<?php

declare(strict_types=1);

namespace Probe\Worker\Boot;

use PhpToken;
use Probe\Worker\Record\Symbol;

/** The parts of a PHP file that matter apart from its place on the page. */
final class Source
{
    private const NAME = '(?:[\w\\\\]+ :: class|[\'"][\w\\\\@.:* -]*[\'"])';

    private const DECLARES = [T_CLASS, T_INTERFACE, T_TRAIT, T_ENUM, T_FINAL, T_ABSTRACT, T_READONLY, T_ATTRIBUTE];

    /** @var list<PhpToken> */
    private array $body = [];

    /** @var list<string> the declare, namespace and use statements */
    private array $header = [];

    public function __construct(string $text)
    {
        $tokens = array_values(array_filter(@PhpToken::tokenize($text), static fn (PhpToken $token): bool => ! $token->is([T_WHITESPACE, T_COMMENT, T_OPEN_TAG])));
        for ($at = 0, $depth = 0; $at < count($tokens); $at++) {
            $starts = $depth <= 0 && ($this->body === [] || end($this->body)->is([';', '}', T_DOC_COMMENT]));
            if (! $starts || ! $tokens[$at]->is([T_DECLARE, T_NAMESPACE, T_USE])) {
                $depth += self::nesting($tokens[$at]);
                $this->body[] = $tokens[$at];

                continue;
            }
            for ($statement = ''; isset($tokens[$at]) && ! $tokens[$at]->is(';'); $at++) {
                $statement .= $tokens[$at]->text.' ';
            }
            $this->header[] = $statement;
        }
    }

    /** Whether loading the file does nothing but declare one class or the like. */
    public function onlyDeclares(): bool
    {
        $tokens = array_values(array_filter($this->body, static fn (PhpToken $token): bool => ! $token->is([T_DOC_COMMENT, T_CLOSE_TAG])));
        $depth = 0;
        foreach ($tokens as $at => $token) {
            $depth += self::nesting($token);
            if ($depth === 0 && $token->id === ord('}')) {
                return $at === count($tokens) - 1 && $tokens[0]->is(self::DECLARES) && ! preg_grep('/^namespace .*\{/', $this->header);
            }
        }

        return false;
    }

    /**
     * The functions that it calls, the classes that it does more than name, the variables that it may be
     * given, and the keywords that reach past it.
     *
     * @return array<string, int> each in lower case and without its namespace, with its first line
     */
    public function used(): array
    {
        $used = [];
        foreach ($this->body as $at => $token) {
            [$before, $next] = [$this->body[$at - 1] ?? $token, $this->body[$at + 1] ?? $token];
            $isName = $token->is([T_STRING, T_NAME_QUALIFIED, T_NAME_FULLY_QUALIFIED]) && ! $before->is([T_OBJECT_OPERATOR, T_NULLSAFE_OBJECT_OPERATOR]);
            $isUsed = $next->is('(') || $before->is(T_NEW) || ($next->is(T_DOUBLE_COLON) && ! ($this->body[$at + 2] ?? $token)->is(T_CLASS));
            if (($isName && $isUsed) || $token->is([T_REQUIRE_ONCE, T_INCLUDE_ONCE, T_GLOBAL, '$GLOBALS', '$this', '$app', '$repository'])) {
                $used[Symbol::lastSegment($token->text)] ??= $token->line;
            }
        }

        return $used;
    }

    /** Whether it has the class's full name, in its code or among its imports. */
    public function names(string $class): bool
    {
        return (bool) preg_match('/(^| )\\\\?'.preg_quote($class, '/').' /i', implode($this->header).implode(' ', array_column($this->body, 'text')));
    }

    public function includesOn(int $first, int $last): bool
    {
        foreach ($this->body as $token) {
            if ($token->line >= $first && $token->line <= $last && $token->is([T_REQUIRE, T_INCLUDE, T_REQUIRE_ONCE, T_INCLUDE_ONCE])) {
                return true;
            }
        }

        return false;
    }

    /** The code on these lines, with the imports that it uses. */
    public function lines(int $first, int $last): string
    {
        return $this->withHeader(implode(' ', array_column(array_filter(
            $this->body,
            static fn (PhpToken $token): bool => $token->line >= $first && $token->line <= $last,
        ), 'text')));
    }

    /** A provider's code without what only pairs events with listeners' names, which the dispatcher then shows. */
    public function withoutListeners(): string
    {
        $facade = in_array('use Illuminate\Support\Facades\Event ', $this->header, true);
        $listeners = '(?:'.self::NAME.'|[\[\],]|=>| )*+';
        [$kept, $statement, $depth, $method] = ['', '', 0, ''];
        foreach ($this->body as $at => $token) {
            $statement .= $token->is(T_DOC_COMMENT) ? '' : "$token->text ";
            $method = $depth === 1 && $token->is(T_FUNCTION) ? $this->body[$at + 1]->text ?? '' : $method;
            // What follows may not run in every boot.
            $method = $token->is([T_RETURN, T_THROW, T_GOTO]) ? '' : $method;
            $depth += self::nesting($token);
            if ($token->id !== ord(';') && self::nesting($token) === 0) {
                continue;
            }
            $declared = $depth === 1 && preg_match('/^protected \$listen = \[ '.$listeners.'; $/', $statement);
            $called = $facade && $depth === 2 && in_array($method, ['boot', 'register'], true) && preg_match('/^Event :: listen \( '.$listeners.'\) ; $/', $statement);
            [$kept, $statement] = [$kept.($declared || $called ? '' : $statement), ''];
        }
        // Code that reads its own list may do anything with it.
        $readsList = preg_match('/-> (listen (?!\()|listens |getEvents )/', $kept);

        return $readsList ? $this->lines(0, PHP_INT_MAX) : $this->withHeader($kept.$statement);
    }

    private function withHeader(string $code): string
    {
        preg_match_all('/[\w\x80-\xff]+/', strtolower($code), $matches);
        $words = array_flip($matches[0]);

        return implode(';', array_filter($this->header, static function (string $statement) use ($words): bool {
            preg_match_all('/([\w\x80-\xff]+) (?:[,}]|$)/', strtolower($statement), $names);

            return ! str_starts_with(strtolower($statement), 'use ') || array_intersect_key(array_flip($names[1]), $words) !== [];
        })).$code;
    }

    private static function nesting(PhpToken $token): int
    {
        return (int) in_array($token->id, [ord('{'), T_CURLY_OPEN, T_DOLLAR_OPEN_CURLY_BRACES], true) - (int) ($token->id === ord('}'));
    }
}
