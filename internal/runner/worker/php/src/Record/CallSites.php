<?php

declare(strict_types=1);

namespace Probe\Worker\Record;

use Probe\Worker\Confine\Native\Rewriter;
use ReflectionFunction;

/**
 * Finds the calls in a script that reach the disk or a server, or start a process, without a stream, and taps them:
 * `glob($a)` becomes `glob(Calls::search($a))`. A tap returns what it is given, so the call itself
 * stays PHP's own, in any namespace, and every line keeps its number.
 */
final class CallSites extends Sites
{
    private const SEARCHES = ['glob' => 'search', 'realpath' => 'find', 'readlink' => 'find', 'stream_resolve_include_path' => 'findOnIncludePath'];

    private const RUNS = ['exec', 'shell_exec', 'system', 'passthru'];

    private const STARTS = ['popen', 'proc_open'];

    private const ENDS = ['pclose', 'proc_close'];

    /** Functions that open a file which one of their arguments names. OpenSSL's do so only for a file:// address. */
    private const OPENS = '/^(dba_p?open|image(ttf|ft)\w+|openssl_\w+)$/';

    /** The functions that give curl an address, each with the number of that argument. */
    private const FETCHES = ['curl_init' => 0, 'curl_setopt' => 2, 'curl_setopt_array' => 1];

    /** The functions that reach a server, each with the number of the argument that says which, and its tap. */
    private const REACHES = [
        'curl_exec' => [0 => 'transfer'], 'curl_multi_add_handle' => [1 => 'transfer'], 'mail' => [0 => 'mail'],
        'fsockopen' => [0 => 'socket'], 'pfsockopen' => [0 => 'socket'], 'stream_socket_client' => [0 => 'socket'],
        'socket_connect' => [1 => 'socket'], 'socket_sendto' => [4 => 'socket'], 'ftp_connect' => [0 => 'socket'], 'ftp_ssl_connect' => [0 => 'socket'],
    ];

    /** Functions and methods that tell more of a path than its content, each with the tap for their first argument. */
    private const ASKS = [
        'filemtime' => 'time', 'filectime' => 'changeTime', 'lastmodified' => 'time', 'fileperms' => 'mode', 'fileowner' => 'owner', 'filegroup' => 'owner',
        'stat' => 'status', 'lstat' => 'status', 'is_writable' => 'writable', 'is_writeable' => 'writable', 'iswritable' => 'writable',
        'assertiswritable' => 'writable', 'assertisnotwritable' => 'writable', 'assertfileiswritable' => 'writable', 'assertfileisnotwritable' => 'writable',
        'assertdirectoryiswritable' => 'writable', 'assertdirectoryisnotwritable' => 'writable',
    ];

    /** The same for the methods of SplFileInfo, whose tap takes the object. */
    private const ASKS_OBJECT = ['getmtime' => 'time', 'getctime' => 'changeTime', 'getperms' => 'mode', 'getowner' => 'owner', 'iswritable' => 'writable'];

    /** Packages that read variables only to load .env, to draw the terminal, or to start a process, which counts in its own way. */
    private const IGNORED_READERS = '/^namespace (Dotenv|Illuminate|Psy|Termwind|NunoMaduro\\\\Collision|(Laravel\\\\)?(Prompts|Pao|AgentDetector)|Symfony\\\\Component\\\\(Console|ErrorHandler|Process|VarDumper))\b/m';

    /** The keys of $_SERVER that describe a request or the script, and are no variables. */
    private const NO_VARIABLE = '/^.(?:[a-z]|(?:HTTPS?|REQUEST|SERVER|SCRIPT|REMOTE|PHP|DOCUMENT|QUERY|CONTENT|ORIG|REDIRECT)(?![A-Z])|PATH_)/';

    /** Classes that open just the file which their first argument names, each with the tap for that. */
    private const OPENS_ONE = ['pdo' => 'connect', 'sqlite' => 'connect', 'sqlite3' => 'openToChange', 'phar' => 'openToChange', 'phardata' => 'openToChange', 'globiterator' => 'search'];

    /** Classes that may go on to open any file, each with the methods that name one. */
    private const OPENS_ANY = [
        'ziparchive' => ['open', 'addfile', 'replacefile'],
        'imagick' => ['readimage', 'readimages', 'pingimage', 'setfont', 'writeimage', 'writeimages'],
        'xsltprocessor' => [],
    ];

    /** A quick test that most scripts fail. */
    private const SIGNS = '/(?<![\w$])(?<!->)(?<!::)(?:glob|realpath|readlink|stream_resolve_include_path|(?:shell_)?exec|system|passthru|p(?:roc_)?(?:open|close)|dba_p?open|image(?:ttf|ft)\w+|bindtextdomain|curl_(?:init|setopt(?:_array)?))\b(?:\s*\(|\s+as\s|[\'"])'
        .'|(?<![\w$])(?<!->)(?<!::)(?:curl_(?:exec|multi_add_handle)|mail|p?fsockopen|stream_socket_client|socket_(?:connect|sendto)|ftp_(?:ssl_)?connect)\s*\('
        .'|\b(?:file(?:[mc]time|perms|owner|group)|l?stat|is_write?able|lastModified|(?:assert\w*)?is(?:Not)?Writable|get(?:[MC]Time|Perms|Owner))\s*\('
        .'|\b(?:new|extends)\s+[\w\\\\]*(?:PDO|Sqlite3?|Phar|PharData|GlobIterator|SplFileInfo)\b|\buse\s+SplFileInfo\s+as\s|\b(?:PDO|Sqlite)::connect|\b(?:ZipArchive|Imagick|XSLTProcessor|FFI)\b|(?:glob|file):\/\/|[=(,]\s*`|\battach\s+database\b|stream_wrapper_(?:unregister|restore)|getenv\s*\(|getDocComment|\$_(?:SERVER|ENV)\b/i';

    /** Any scheme that is not spelt out may be `file`. */
    private const REPLACES_WRAPPER = '/\bstream_wrapper_(unregister|restore)\s*\(\s*+(?![\'"](?!file))/';

    /** @var list<array{Calls::NAMES|Calls::ASSETS|Calls::TREE|Calls::VARIABLES, string, int}> each use that cannot be tapped: what it may read, its name and its line */
    public array $untapped = [];

    /** Whether the script may put a file:// wrapper of its own in the place of the one that taps. */
    public readonly bool $replacesWrapper;

    /** @var array<string, true> the methods of those classes of OPENS_ANY that the script names */
    private array $methods = [];

    private readonly bool $namesFileAddress;

    private readonly bool $extendsFileInfo;

    /** Whether it is a package whose reads of variables count, as far as it spells out or computes one name. */
    private readonly bool $isVariableReader;

    /** Symfony's Finder makes an SplFileInfo only for an entry of a folder that it has listed. */
    private readonly bool $isFinder;

    /**
     * @param  bool  $searches  whether to tap glob(), realpath() and the like
     * @param  bool  $own  whether it is the project's code, in which computed variables and callbacks count too
     */
    private function __construct(string $source, private readonly bool $searches, private readonly bool $own)
    {
        $this->replacesWrapper = preg_match(self::REPLACES_WRAPPER, $source) === 1;
        $this->namesFileAddress = str_contains($source, 'file://');
        $this->extendsFileInfo = preg_match('/\bextends\s+\\\\?SplFileInfo\b/i', $source) === 1;
        $this->isVariableReader = ! $own && $searches && preg_match(self::IGNORED_READERS, $source) === 0;
        $this->isFinder = str_contains($source, 'namespace Symfony\Component\Finder');
        foreach (self::OPENS_ANY as $class => $methods) {
            $this->methods += stripos($source, $class) === false ? [] : array_fill_keys($methods, true);
        }
        parent::__construct($source);
    }

    /** Null if the script has no such call, and nothing that confined code must have rewritten, so that opcache may serve it. */
    public static function in(string $source, bool $searches, bool $own): ?self
    {
        if (! self::mayBeIn($source, $own)) {
            return null;
        }
        $sites = new self($source, $searches, $own);

        return $sites->source === $source && $sites->untapped === [] && ! $sites->replacesWrapper && (! $searches || Rewriter::rewrite($source, $own) === null) ? null : $sites;
    }

    private static function mayBeIn(string $source, bool $own): bool
    {
        return preg_match(self::SIGNS, $source) !== 0 || ($own && preg_match('/\bu?sleep\s*\(/i', $source) !== 0) || Rewriter::mayApplyTo($source, $own);
    }

    /** Whether the function starts a program or reaches a server. */
    public static function leavesProcess(string $function): bool
    {
        return isset(self::REACHES[$function]) || in_array($function, [...self::RUNS, ...self::STARTS], true);
    }

    protected function visited(): array
    {
        return [...self::STARTS_CONSTANT, ...self::NAME, T_CONSTANT_ENCAPSED_STRING, T_ENCAPSED_AND_WHITESPACE, T_VARIABLE, ord('`')];
    }

    protected function visit(int $at): void
    {
        $token = $this->tokens[$at];
        $this->noteConstantExpression($at);
        if ($token->is(T_CONSTANT_ENCAPSED_STRING) || $token->is(T_ENCAPSED_AND_WHITESPACE)) {
            $this->visitString($at);
        } elseif ($token->id === ord('`') && $this->is($at - 1, ['=', '(', ','])) {
            $this->tapBackticks($at);
        } elseif ($this->own && $token->is(T_VARIABLE) && $token->is(['$_SERVER', '$_ENV'])) {
            $this->visitSuperglobal($at);
        } elseif ($this->isVariableReader && $token->is(T_VARIABLE) && $token->is(['$_SERVER', '$_ENV'])) {
            $this->visitPackagesSuperglobal($at);
        } elseif ($token->is(self::NAME)) {
            $name = Symbol::lastSegment($token->text);
            $this->visitName($at, $name);
            if ($this->own && $this->is($at + 1, '(')) {
                $this->tapAttribute($at, $name);
            }
        }
    }

    private function visitName(int $at, string $name): void
    {
        $called = $this->is($at + 1, '(');
        $opensFiles = isset(self::OPENS_ONE[$name]) || isset(self::OPENS_ANY[$name]);
        if ($name === 'getdoccomment' && $called && $this->is($at - 1, [...self::MEMBER, T_DOUBLE_COLON])) {
            $this->tapObject($at, 'documented', 'anyDocblock');
        } elseif ($this->is($at - 1, self::MEMBER)) {
            if ($called && isset($this->methods[$name])) {
                $this->tapArguments($at, [0 => $name === 'open' || str_starts_with($name, 'write') ? 'openToChange' : 'open']);
            }
        } elseif ($name === 'splfileinfo') {
            $this->visitFileInfo($at);
        } elseif ($this->is($at - 1, T_NEW)) {
            if ($opensFiles) {
                $this->tapNew($at, $name);
            }
        } elseif ($this->is($at + 1, T_DOUBLE_COLON)) {
            $this->visitStaticCall($at, $name);
        } elseif ($this->is($at - 1, T_EXTENDS) || $this->is($at + 1, T_AS)) {
            // Under another name, its calls cannot be found.
            if (isset(self::OPENS_ANY[$name]) || in_array($name, ['sqlite3', 'phar', 'phardata'], true) || ($this->own && $name === 'pdo')) {
                $this->giveUp(Calls::ASSETS, $at);
            } elseif ($this->searches && (isset(self::SEARCHES[$name]) || $name === 'globiterator')) {
                $this->giveUp(Calls::NAMES, $at);
            }
        } elseif ($called && ! $this->isInConstantExpression($at) && ! $this->is($at - 1, [T_DOUBLE_COLON, T_FUNCTION, T_ATTRIBUTE, T_CONST]) && ! $this->is($at - 2, T_FUNCTION) && ! $this->is($at, T_NAME_QUALIFIED)) {
            $this->tapFunction($at, $name);
        }
    }

    /** SplFileInfo::getRealPath() uses no stream, so the path counts as looked for once the object is made. */
    private function visitFileInfo(int $at): void
    {
        $isAliased = $this->is($at - 1, T_USE) && $this->is($at, T_STRING) && $this->is($at + 1, T_AS);
        if ($this->is($at - 1, T_NEW)) {
            $this->tapFileInfo($at);
        } elseif ($isAliased && $this->own) {
            $this->giveUp(Calls::NAMES, $at);
        }
    }

    /** @param int $at the position of the name that the constructor's arguments follow */
    private function tapFileInfo(int $at): void
    {
        if (! $this->searches || $this->isFinder) {
            return;
        }
        if ($this->isInConstantExpression($at) || ! $this->tapArguments($at, [0 => 'find'])) {
            $this->giveUp(Calls::NAMES, $at);
        }
    }

    private function visitStaticCall(int $at, string $class): void
    {
        if (! $this->is($at + 3, '(')) {
            return;
        }
        if ($class === 'parent' && $this->extendsFileInfo && $this->is($at + 2, '__construct')) {
            $this->tapFileInfo($at + 2);
        } elseif ($class === 'ffi') {
            $this->tapWhole($at, $at + 2, $this->uses(Calls::TREE, $at));
        } elseif ((self::OPENS_ONE[$class] ?? '') === 'connect' && strtolower($this->tokens[$at + 2]->text) === 'connect' && ! $this->tapArguments($at + 2, [0 => 'connect'])) {
            $this->giveUp(Calls::ASSETS, $at);
        }
    }

    private function visitSuperglobal(int $at): void
    {
        $inString = ($this->tokens[$at - 1] ?? null)?->is(['"', T_ENCAPSED_AND_WHITESPACE, T_START_HEREDOC, T_VARIABLE, ']', '}']) && ! $this->is($at + 2, T_CONSTANT_ENCAPSED_STRING);
        $end = $this->is($at + 1, '[') ? $this->closing($at + 1) : $at;
        if ($this->is($end + 1, '=') || ($end === $at + 3 && $this->is($at + 2, T_CONSTANT_ENCAPSED_STRING))) {
            return;
        }
        if ($end > $at + 2 && ! $inString) {
            $this->wrap($at + 2, $end - 1, 'variable(');
        } else {
            $this->giveUp(Calls::VARIABLES, $at);
        }
    }

    private function visitPackagesSuperglobal(int $at): void
    {
        $end = $this->is($at + 1, '[') ? $this->closing($at + 1) : $at;
        $isPlainRead = $end > $at + 2 && ! $this->is($end + 1, '=') && $this->is($at - 1, self::BEFORE_OPERAND);
        if ($isPlainRead && ! ($this->is($at + 2, T_CONSTANT_ENCAPSED_STRING) && preg_match(self::NO_VARIABLE, $this->tokens[$at + 2]->text))) {
            $this->wrap($at + 2, $end - 1, 'packageVariable(');
        }
    }

    /** Packages ask for times to refresh their caches, so only the project's own calls count. */
    private function tapAttribute(int $at, string $name): void
    {
        if ($this->isInConstantExpression($at) || $this->is($at - 1, [T_FUNCTION, T_NEW, T_ATTRIBUTE]) || $this->is($at - 2, T_FUNCTION)) {
            return;
        }
        if (isset(self::ASKS_OBJECT[$name]) && $this->is($at - 1, self::MEMBER) && $this->is($at + 2, ')')) {
            $this->tapKnownObject($at, self::ASKS_OBJECT[$name]);
        } elseif (isset(self::ASKS[$name]) && (! str_ends_with($name, 'stat') || ! $this->is($at - 1, [...self::MEMBER, T_DOUBLE_COLON]))) {
            $this->tapArguments($at, [0 => self::ASKS[$name]]);
        }
    }

    /** A glob:// address, a function's name as a callback, or SQL that opens another database. */
    private function visitString(int $at): void
    {
        $text = trim($this->tokens[$at]->text, '\'"');
        $takesCallback = $this->own ? '/^(?!\\\\?(function_exists|is_callable)$)/' : '/^\\\\?(array_map|array_filter|call_user_func(_array)?|map|filter)$/';
        $callback = isset(self::SEARCHES[$text]) && $this->is($at - 1, ['(', ',', '=']) && preg_match($takesCallback, $this->tokens[$at - 2]->text ?? '');
        if ($this->searches && ($callback || str_starts_with($text, 'glob://'))) {
            $this->giveUp(Calls::NAMES, $at);
        } elseif ($this->own && preg_match('/^\s*attach\s+database\b/i', $text)) {
            $this->untapped[] = [Calls::ASSETS, 'ATTACH', $this->tokens[$at]->line];
        }
    }

    private function tapFunction(int $at, string $name): void
    {
        if (isset(self::SEARCHES[$name])) {
            if ($this->searches && ! $this->tapArguments($at, [0 => self::SEARCHES[$name]])) {
                $this->giveUp(Calls::NAMES, $at);
            }
        } elseif (in_array($name, [...self::RUNS, ...self::STARTS], true)) {
            // A process that is not tapped is still noticed, though not by name.
            if ($this->tapArguments($at, $name === 'proc_open' ? [0 => 'command', 3 => 'commandFolder', 4 => 'commandVariables'] : [0 => 'command'])) {
                $this->tapWhole($at, $at, in_array($name, self::RUNS, true) ? 'ran(' : 'started(');
            }
        } elseif (in_array($name, self::ENDS, true) && ! $this->is($at + 2, T_ELLIPSIS)) {
            $this->tapWhole($at, $at, 'ended(');
        } elseif ($name === 'getenv') {
            $literal = $this->is($at + 2, T_CONSTANT_ENCAPSED_STRING) && $this->is($at + 3, [')', ',']);
            if ($this->own && ! $literal && ($this->is($at + 2, ')') || ! $this->tapArguments($at, [0 => 'variable']))) {
                $this->tapWhole($at, $at, $this->uses(Calls::VARIABLES, $at));
            } elseif ($this->isVariableReader) {
                $this->tapArguments($at, [0 => 'packageVariable']);
            }
        } elseif (isset(self::FETCHES[$name])) {
            if (! $this->tapArguments($at, [self::FETCHES[$name] => 'fetch']) && $this->namesFileAddress) {
                $this->giveUp(Calls::TREE, $at);
            }
        } elseif (isset(self::REACHES[$name])) {
            $this->tapArguments($at, self::REACHES[$name]);
        } elseif ($this->own && in_array($name, ['sleep', 'usleep'], true)) {
            $this->tapArguments($at, [0 => 'pause']);
        } elseif ($name === 'bindtextdomain') {
            $this->tapWhole($at, $at, $this->uses(Calls::ASSETS, $at));
        } elseif (preg_match(self::OPENS, $name) && function_exists($name) && ($this->namesFileAddress || ! str_starts_with($name, 'openssl_'))) {
            $byValue = array_filter((new ReflectionFunction($name))->getParameters(), static fn (object $parameter): bool => ! $parameter->isPassedByReference());
            if (! $this->tapArguments($at, array_map(static fn (): string => 'open', $byValue))) {
                $this->giveUp(Calls::ASSETS, $at);
            }
        }
    }

    private function tapNew(int $at, string $class): void
    {
        $tapped = ! $this->isInConstantExpression($at) && $this->tapArguments($at, [0 => self::OPENS_ONE[$class] ?? 'open']);
        if (! $tapped) {
            $this->giveUp($class === 'globiterator' ? Calls::NAMES : Calls::ASSETS, $at);
        } elseif (isset(self::OPENS_ANY[$class])) {
            $this->tapWhole($at - 1, $at, $this->uses(Calls::ASSETS, $at));
        }
    }

    /** Backticks are shell_exec() on a string, so long as the text needs no escaping. PHP 8.5 deprecates them, which a test may mind. */
    private function tapBackticks(int $at): void
    {
        for ($end = $at + 1; isset($this->tokens[$end]) && $this->tokens[$end]->id !== ord('`'); $end++) {
            if (strpbrk($this->tokens[$end]->text, '"\\') !== false) {
                return;
            }
        }
        if (PHP_VERSION_ID < 80500 && isset($this->tokens[$end])) {
            $this->tokens[$at]->text = '\\'.Calls::class.'::ran(\\shell_exec(\\'.Calls::class.'::command("';
            $this->tokens[$end]->text = '")))';
        }
    }

    /** @param int $name the position of the name that the parentheses follow, if there are any */
    private function tapWhole(int $first, int $name, string $tap): void
    {
        $this->wrap($first, $this->is($name + 1, '(') ? $this->closing($name + 1) : $name, $tap);
    }

    private function uses(string $reach, int $at): string
    {
        return sprintf('uses(%s, %s, ', var_export($reach, true), var_export(ltrim($this->tokens[$at]->text, '\\'), true));
    }

    /** @param Calls::NAMES|Calls::ASSETS|Calls::TREE|Calls::VARIABLES $reach */
    private function giveUp(string $reach, int $at): void
    {
        $this->untapped[] = [$reach, (string) strtok(trim($this->tokens[$at]->text, '\\\'"'), ':'), $this->tokens[$at]->line];
    }
}
