<?php

declare(strict_types=1);

namespace Probe\Worker\Snippet;

use LogicException;
use ParseError;
use PhpToken;

/** The check for changed files that no test reaches: each parses, and each class that it declares in a namespace loads. */
final class Smoke
{
    /**
     * @param  list<string>  $files
     * @return list<string> the classes that loaded
     */
    public static function load(array $files): array
    {
        $loaded = [];
        foreach ($files as $file) {
            foreach (self::declaredIn($file) as $class) {
                $exists = class_exists($class) || interface_exists($class, false) || trait_exists($class, false);
                $loaded[] = $exists ? $class : throw new LogicException("$file declares $class, which the autoloader does not find. Check its name, namespace and folder.");
            }
        }

        return $loaded;
    }

    /** @return list<string> */
    private static function declaredIn(string $file): array
    {
        try {
            $tokens = PhpToken::tokenize((string) file_get_contents($file), TOKEN_PARSE);
        } catch (ParseError $error) {
            throw new ParseError("{$error->getMessage()} at $file:{$error->getLine()}");
        }
        $tokens = array_values(array_filter($tokens, static fn (PhpToken $token): bool => ! $token->isIgnorable()));
        [$namespace, $classes] = ['', []];
        foreach ($tokens as $at => $token) {
            $next = $tokens[$at + 1] ?? $token;
            if ($token->is(T_NAMESPACE)) {
                $namespace = $next->is('{') ? '' : $next->text;
            } elseif ($namespace !== '' && $token->is([T_CLASS, T_INTERFACE, T_TRAIT, T_ENUM]) && $next->is(T_STRING)) {
                $classes[] = "$namespace\\$next->text";
            }
        }

        return $classes;
    }
}
