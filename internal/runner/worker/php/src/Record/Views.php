<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

use Closure;
use Illuminate\View\Compilers\BladeCompiler;
use Illuminate\View\Compilers\ComponentTagCompiler;
use Probe\Worker\Hook\Hooks;
use ReflectionFunction;
use Throwable;

/** A view that another test compiled still depends on all that compiling it looks at. */
final class Views
{
    /** @var array<string, true> */
    private array $seen = [];

    /** @var array<string, true> */
    private array $components = [];

    public function __construct(Hooks $hooks, private readonly string $vendor)
    {
        $hooks->around('Illuminate\View\Compilers\Compiler', 'isExpired', $this->isExpired(...));
    }

    /** @param list<mixed> $arguments */
    private function isExpired(Closure $original, array $arguments, object $compiler): bool
    {
        $expired = $original(...$arguments);
        if (isset($this->seen[$arguments[0]]) || ! is_file($arguments[0])) {
            return $expired;
        }
        $this->seen[$arguments[0]] = true;
        $source = (string) file_get_contents($arguments[0]);
        if ($expired || ! $compiler instanceof BladeCompiler || $this->runsForeignCode($compiler, $source)) {
            return true;
        }
        $this->findComponents($compiler, $source);

        return false;
    }

    /** Such a view is compiled again, in sight of the recorder. */
    private function runsForeignCode(BladeCompiler $compiler, string $source): bool
    {
        preg_match_all('/@(\w+(?:::\w+)?)/', $source, $directives);
        if (array_intersect_key($compiler->getCustomDirectives(), array_flip($directives[1])) !== [] || preg_match('/<\s*(?!x:)\w+:\w/', $source)) {
            return true;
        }
        foreach ((fn (): array => [...$this->extensions, ...$this->precompilers, ...$this->prepareStringsForCompilationUsing ?? []])->call($compiler) as $step) {
            if (! str_starts_with((string) (new ReflectionFunction($step(...)))->getFileName(), $this->vendor)) {
                return true;
            }
        }

        return false;
    }

    /** Repeats the compiler's search for the class or view behind each tag. */
    private function findComponents(BladeCompiler $compiler, string $source): void
    {
        preg_match_all('/<\s*x[-:](?!slot\b)([\w\-:.]+)/', $source, $tags);
        foreach (array_diff_key(array_flip($tags[1]), $this->components) as $name => $_) {
            $this->components[$name] = true;
            try {
                class_exists((new ComponentTagCompiler($compiler->getClassComponentAliases(), $compiler->getClassComponentNamespaces(), $compiler))->componentClass((string) $name));
            } catch (Throwable) {
                // The tag may be in a comment. The search has been recorded all the same.
            }
        }
    }
}
