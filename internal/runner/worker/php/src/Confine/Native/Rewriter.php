<?php

declare(strict_types=1);

namespace Probe\Worker\Confine\Native;

use Closure;
use PhpToken;
use Probe\Worker\Record\FileStream;
use Probe\Worker\Record\Taps;
use ReflectionClass;

/**
 * Leads a script's uses of extensions that change files or databases without a stream to this folder's stand-ins:
 * `new ZipArchive` makes a subclass, a script's own subclass gets the same trait, and `symlink()` is looked up in Functions.
 * What belongs to an extension that Probe does not know must be admitted first.
 * A stand-in does just what PHP's own does while nothing is confined. Every line keeps its number.
 */
final class Rewriter
{
    /** Each class, with its stand-in and the trait that this is made of. */
    private const CLASSES = [
        'pdo' => [AnyPdo::class, HeldPdo::class],
        'pdo\mysql' => [MysqlPdo::class, HeldPdo::class],
        'pdo\pgsql' => [PgsqlPdo::class, HeldPdo::class],
        'pdo\sqlite' => [SqlitePdo::class, HeldPdo::class],
        'phar' => [Phar::class, ConfinedPhar::class],
        'phardata' => [Tar::class, ConfinedPhar::class],
        'sqlite3' => [Sqlite::class, ConfinedSqlite::class],
        'ziparchive' => [Zip::class, ConfinedZip::class],
    ];

    /** Methods that write a file by themselves, each with its class. */
    private const WRITERS = ['writeimage' => 'Imagick', 'writeimages' => 'Imagick', 'unlinkarchive' => 'Phar'];

    /** A quick test that most scripts fail. */
    private const SIGNS = '/\b(?i:(?:new|extends)\s+[\w\\\\]*(?:pdo|mysql|pgsql|sqlite|phar)|(?:pdo|mysql|pgsql|sqlite)::connect|(?:pdo|mysql|pgsql|sqlite|phar)\s+as\s|phardata|sqlite3|ziparchive|bulkwrite|mongodb.driver|writeimage|unlinkarchive)'
        .'|(?<![\w$])(?<!->)(?<!::)(?:'.Functions::NAMES.')\s*\(/';

    /** A package's script can compute such a name if it has one as a value. Laravel's container is given them. */
    private const MENTIONS = '/[\'"]\\\\*(?:PDO|Phar|PharData|SQLite3|ZipArchive|mysqli)[\'"]|\b(?:PDO|Phar|PharData|SQLite3|ZipArchive|mysqli)::class|^class Container implements ArrayAccess/m';

    private const NAME = [T_STRING, T_NAME_QUALIFIED, T_NAME_FULLY_QUALIFIED];

    /** What install() last put in FileStream::$rewrite. */
    private static ?Closure $installed = null;

    /** @var list<PhpToken> without space and comments */
    private array $tokens;

    private string $namespace = '';

    /** @var array<string, string> the full name of each imported class, or "function NAME", in lower case */
    private array $imports = [];

    private function __construct(private readonly string $source) {}

    /** Has each script that loads from now on rewritten, after it has been given its taps. */
    public static function install(Taps $taps): void
    {
        $earlier = FileStream::$rewrite;
        if ($earlier !== null && $earlier === self::$installed) {
            return;
        }
        FileStream::$rewrite = self::$installed = static function (string $script, string $source) use ($earlier, $taps): ?string {
            $tapped = $earlier?->__invoke($script, $source);

            return $taps->confine($script, $tapped ?? $source) ?? $tapped;
        };
    }

    /** Has install() do nothing for as long as the present FileStream::$rewrite stays, since that confines scripts itself. */
    public static function takeAsInstalled(): void
    {
        self::$installed = FileStream::$rewrite;
    }

    /**
     * Null if the script uses none of them.
     *
     * @param  bool  $own  whether it is the project's code, and not a package's
     */
    public static function rewrite(string $source, bool $own): ?string
    {
        $rewritten = $own ? HandedSites::rewrite($source) : $source;
        if (self::namesOne($source)) {
            $rewritten = (new self($rewritten))->run();
        }
        if (self::mayComputeOne($source, $own)) {
            $rewritten = ComputedSites::rewrite($rewritten);
        }

        return $rewritten === $source ? null : $rewritten;
    }

    public static function mayApplyTo(string $source, bool $own): bool
    {
        return self::namesOne($source) || self::mayComputeOne($source, $own) || ($own && HandedSites::mayBeIn($source));
    }

    /** @return class-string|null */
    public static function standIn(string $class): ?string
    {
        return self::CLASSES[strtolower($class)][0] ?? null;
    }

    private static function namesOne(string $source): bool
    {
        return preg_match(self::SIGNS, $source) !== 0 || preg_match(Extensions::loaded()->uses, $source) !== 0;
    }

    /** Most of a framework's scripts compute some name, and opcache could serve none of them if all were rewritten. */
    private static function mayComputeOne(string $source, bool $own): bool
    {
        return ($own || preg_match(self::MENTIONS, $source) !== 0 || preg_match(Extensions::loaded()->mentions, $source) !== 0) && ComputedSites::mayBeIn($source);
    }

    private function run(): string
    {
        $all = @PhpToken::tokenize($this->source);
        $this->tokens = array_values(array_filter($all, static fn (PhpToken $token): bool => ! $token->isIgnorable()));
        // An import is outside all braces but a namespace's. Any other `use` is a trait's or a closure's.
        [$depth, $outermost] = [0, 0];
        foreach ($this->tokens as $at => $token) {
            $depth += $this->nesting($at);
            if ($token->is(T_NAMESPACE)) {
                $this->namespace = $this->is($at + 1, self::NAME) ? $this->tokens[$at + 1]->text.'\\' : '';
                [$this->imports, $outermost] = [[], (int) ! $this->is($at + 2, [ord(';')])];
            } elseif ($token->is(T_USE) && $depth === $outermost && ! $this->is($at + 1, [ord('(')])) {
                $this->readImports($at + 1);
            } elseif ($token->is(self::NAME)) {
                $this->visitName($at);
            }
        }

        return implode('', array_column($all, 'text'));
    }

    private function readImports(int $at): void
    {
        [$kind, $group] = [$this->is($at, [T_FUNCTION, T_CONST]) ? strtolower($this->tokens[$at]->text).' ' : '', ''];
        for (; isset($this->tokens[$at]) && ! $this->is($at, [ord(';')]); $at++) {
            if (! $this->is($at, self::NAME) || $this->is($at - 1, [T_AS])) {
                continue;
            }
            $name = strtolower(ltrim($this->tokens[$at]->text, '\\'));
            if ($this->is($at + 1, [T_NS_SEPARATOR])) {
                $group = "$name\\";
            } else {
                $alias = $this->is($at + 1, [T_AS]) ? strtolower($this->tokens[$at + 2]->text ?? '') : basename(strtr($name, '\\', '/'));
                $this->imports[$kind.$alias] = $group.$name;
            }
        }
    }

    private function visitName(int $at): void
    {
        $token = $this->tokens[$at];
        $class = $this->className($token->text);
        [$standIn, $trait] = self::CLASSES[$class] ?? [null, null];
        if ($this->is($at - 1, [T_OBJECT_OPERATOR, T_NULLSAFE_OBJECT_OPERATOR, T_DOUBLE_COLON])) {
            $this->visitMethod($at);
        } elseif ($this->is($at - 1, [T_NEW])) {
            if ($standIn !== null) {
                $token->text = "\\$standIn";
            } elseif (Functions::needsAdmission($class)) {
                $this->tokens[$at - 1]->text = sprintf('(! new \%s(%s::class) ?: new', Admission::class, $token->text);
                $this->tokens[$this->endOfArguments($at)]->text .= ')';
            } elseif ($class === 'mongodb\driver\command' && $this->is($at + 1, [ord('(')])) {
                $this->tokens[$at + 1]->text .= '...\\'.Functions::class.'::mongoCommand(';
                $this->tokens[$this->endOfArguments($at)]->text .= ')';
            }
        } elseif ($this->is($at - 1, [T_EXTENDS])) {
            $trait ??= self::traitForClient($class);
            if ($trait !== null) {
                $this->addTrait($at, $trait);
            }
        } elseif ($this->is($at + 1, [T_DOUBLE_COLON]) && $this->is($at + 3, [ord('(')]) && Extensions::loaded()->hasClass($class)) {
            $token->text = sprintf('\%s::admitClass(%s::class)', Functions::class, $token->text);
        } elseif ($trait === HeldPdo::class && $this->is($at + 1, [T_DOUBLE_COLON]) && strtolower($this->tokens[$at + 2]->text ?? '') === 'connect') {
            $token->text = '\\'.Functions::class;
        } elseif ($this->is($at + 1, [ord('(')]) && ! $this->is($at - 1, [T_FUNCTION, T_AMPERSAND_NOT_FOLLOWED_BY_VAR_OR_VARARG])) {
            $this->visitFunction($token);
        }
    }

    private function visitMethod(int $at): void
    {
        $token = $this->tokens[$at];
        $class = self::WRITERS[strtolower($token->text)] ?? null;
        if ($class !== null && $this->is($at + 1, [ord('(')]) && (stripos($this->source, $class) !== false || class_exists($class, false))) {
            $token->text = sprintf("{\\%s::writer('%s', '%s')}", Functions::class, $class, $token->text);
        }
    }

    private function visitFunction(PhpToken $token): void
    {
        $imported = $this->imports["function $token->text"] ?? null;
        $name = $imported ?? ltrim($token->text, '\\');
        if (Functions::standsInFor($name)) {
            $own = $imported === null && $token->is(T_STRING) ? $this->namespace : '';
            $token->text = sprintf('\%s::named(%s, %s)', Functions::class, var_export($name, true), var_export($own, true));
        }
    }

    /** An interface, or a class whose constructor is final, can get none. */
    private static function traitForClient(string $class): ?string
    {
        $isClient = Functions::needsAdmission($class) && class_exists($class, false);

        return $isClient && ! (new ReflectionClass($class))->getConstructor()?->isFinal() ? Admitted::class : null;
    }

    /** The position of the parenthesis that closes the arguments after a name, or that of the name if it has none. */
    private function endOfArguments(int $at): int
    {
        $depth = (int) $this->is($at + 1, [ord('(')]);
        for ($at += $depth; $depth > 0 && isset($this->tokens[$at + 1]); $at++) {
            $depth += (int) $this->is($at + 1, [ord('(')]) - (int) $this->is($at + 1, [ord(')')]);
        }

        return $at;
    }

    /** The class's own methods win over the trait's, so their calls to the parent's go to the trait's under other names. */
    private function addTrait(int $at, string $trait): void
    {
        while (isset($this->tokens[$at]) && ! $this->is($at, [ord('{')])) {
            $at++;
        }
        $aliases = [];
        $methods = array_map(strtolower(...), get_class_methods($trait));
        for ([$in, $depth] = [$at + 1, 1]; $depth > 0 && isset($this->tokens[$in + 2]); $in++) {
            $depth += $this->nesting($in);
            $method = strtolower($this->tokens[$in + 2]->text);
            if (strtolower($this->tokens[$in]->text) === 'parent' && $this->is($in + 1, [T_DOUBLE_COLON]) && in_array($method, $methods, true)) {
                [$this->tokens[$in]->text, $this->tokens[$in + 2]->text] = ['self', "probe_$method"];
                $aliases[$method] = "$method as private probe_$method;";
            }
        }
        if (isset($this->tokens[$at])) {
            $this->tokens[$at]->text .= " use \\$trait { ".implode(' ', $aliases).' }';
        }
    }

    /** The full name, in lower case. */
    private function className(string $written): string
    {
        $parts = explode('\\', strtolower($written), 2);
        if ($parts[0] === '') {
            return $parts[1];
        }
        $parts[0] = $this->imports[$parts[0]] ?? strtolower($this->namespace).$parts[0];

        return implode('\\', $parts);
    }

    /** 1 for an opening brace, -1 for a closing one, and 0 for any other token. */
    private function nesting(int $at): int
    {
        return (int) $this->is($at, [ord('{'), T_CURLY_OPEN, T_DOLLAR_OPEN_CURLY_BRACES]) - (int) $this->is($at, [ord('}')]);
    }

    /** @param list<int> $kinds */
    private function is(int $at, array $kinds): bool
    {
        return isset($this->tokens[$at]) && $this->tokens[$at]->is($kinds);
    }
}
