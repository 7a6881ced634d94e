<?php

declare(strict_types=1);

namespace Probe\Worker\Hook;

use PhpToken;
use RuntimeException;

/**
 * Rewrites a class's source so that chosen methods call Hooks. Each method's body moves to a
 * private method, declared on the same line, so that every line keeps its number.
 */
final class MethodWrapper
{
    /** @param array<string, bool> $methods each method, and whether it must exist */
    public static function wrap(string $source, string $class, array $methods): string
    {
        $tokens = PhpToken::tokenize($source);
        foreach ($tokens as $at => $token) {
            $name = $token->is(T_FUNCTION) && ! $tokens[max(0, $at - 2)]->is(T_USE) ? $tokens[$at + 2]->text : '';
            if (isset($methods[$name])) {
                unset($methods[$name]);
                self::wrapMethod($tokens, $at, $class, $name);
            }
        }
        $missing = array_search(true, $methods, true);
        if ($missing !== false) {
            throw new RuntimeException("this version of $class has no method $missing(), which Probe needs");
        }

        return implode('', array_column($tokens, 'text'));
    }

    /**
     * @param  array<PhpToken>  $tokens
     * @param  int  $at  the position of the method's `function` keyword
     */
    private static function wrapMethod(array $tokens, int $at, string $class, string $name): void
    {
        $signature = '';
        for ($body = $at + 3; ! $tokens[$body]->is('{'); $body++) {
            $signature .= $tokens[$body]->isIgnorable() ? ' ' : $tokens[$body]->text;
        }
        $static = $tokens[$at - 2]->is(T_STATIC) || $tokens[$at - 4]->is(T_STATIC);
        $moved = 'probe'.hash('xxh32', $class).$name;

        $tokens[$body]->text = sprintf(
            '{ %s\\%s::call(%s, %s(...), \\func_get_args(), %s); } private %sfunction %s%s{',
            preg_match('/\)\s*:\s*(void|never)\s*$/', $signature) ? '' : 'return ',
            Hooks::class,
            var_export("$class::$name", true),
            $static ? "self::$moved" : "\$this->$moved",
            $static ? 'null' : '$this',
            $static ? 'static ' : '',
            $moved,
            $signature,
        );
    }
}
