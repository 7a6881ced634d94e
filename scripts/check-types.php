<?php

// Prints each place where the given PHP files leave a type undeclared, and then exits 1.

declare(strict_types=1);

use PhpParser\Node;
use PhpParser\NodeFinder;
use PhpParser\NodeTraverser;
use PhpParser\NodeVisitor\NameResolver;
use PhpParser\NodeVisitor\ParentConnectingVisitor;
use PhpParser\ParserFactory;

// PHPUnit brings the parser.
require __DIR__.'/../examples/shop/vendor/autoload.php';

/** Names what the node leaves untyped, if anything. */
function untyped(Node $node): ?string
{
    return match (true) {
        $node instanceof Node\Param => $node->type === null ? 'a parameter' : null,
        $node instanceof Node\Stmt\Property => $node->type === null && ! isInherited($node) ? 'a property' : null,
        $node instanceof Node\Stmt\ClassMethod && in_array($node->name->toLowerString(), ['__construct', '__destruct'], true) => null,
        $node instanceof Node\FunctionLike => $node->getReturnType() === null ? 'a return' : null,
        default => null,
    };
}

/** PHP forbids a type on a property that a parent, such as Laravel's model, declares without one. */
function isInherited(Node\Stmt\Property $property): bool
{
    $class = $property->getAttribute('parent');

    return $class instanceof Node\Stmt\Class_ && $class->extends !== null
        && property_exists($class->extends->toString(), $property->props[0]->name->toString());
}

$parser = (new ParserFactory)->createForNewestSupportedVersion();
$faults = [];

foreach (array_slice($argv, 1) as $file) {
    $source = (string) file_get_contents($file);
    if (! str_contains($source, 'declare(strict_types=1);')) {
        $faults[] = "{$file}:1: strict_types is missing\n";
    }
    $tree = (new NodeTraverser(new NameResolver, new ParentConnectingVisitor))->traverse($parser->parse($source) ?? []);
    foreach ((new NodeFinder)->findInstanceOf($tree, Node::class) as $node) {
        if (($what = untyped($node)) !== null) {
            $faults[] = "{$file}:{$node->getStartLine()}: {$what} has no type\n";
        }
    }
}

echo implode('', $faults);
exit($faults === [] ? 0 : 1);
