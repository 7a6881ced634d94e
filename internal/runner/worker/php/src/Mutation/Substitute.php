<?php

declare(strict_types=1);

namespace Probe\Worker\Mutation;

use Closure;
use CompileError;
use Composer\Autoload\ClassLoader;
use PhpToken;
use Probe\Worker\Confine\Attempt;
use Probe\Worker\Confine\Clients;
use Probe\Worker\Confine\Guard;
use Probe\Worker\Confine\GuardedStream;
use Probe\Worker\Confine\Native\Rewriter as NativeRewriter;
use Probe\Worker\Confine\Outbound;
use Probe\Worker\Confine\Places;
use Probe\Worker\Confine\Rewrites;
use Probe\Worker\Confine\TextStream;
use Probe\Worker\Confine\WrapperCalls;
use Probe\Worker\Events\Detail;
use Probe\Worker\Events\Reporter;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Hook\SourceStream;
use Probe\Worker\Process\QuickExit;
use Probe\Worker\Process\Stop;
use Probe\Worker\Protocol\Channel;
use Probe\Worker\Protocol\Replacement;
use Probe\Worker\Protocol\Slot;
use Probe\Worker\Record\Analyses;
use Probe\Worker\Record\ContentCache;
use Probe\Worker\Record\FileStream;
use Probe\Worker\Record\ObservedInputs;
use Probe\Worker\Record\Symbol;
use Probe\Worker\Record\Taps;

/**
 * Gives this process other text in place of one of the project's files, and keeps it out of the shared cache.
 * A class comes through an autoloader. A file that is loaded by its path needs the slower file:// wrapper.
 */
final class Substitute
{
    private ?Replacement $replacement = null;

    private string $file = '';

    private string $text = '';

    /** @var array<string, int> the short names of the file's classes, in lower case */
    private array $classes = [];

    private bool $served = false;

    /** @var array<string, true> */
    private array $views = [];

    private readonly string $scratch;

    private Guard $guard;

    /** @param string $vendor Composer's folder, with a slash at its end */
    public function __construct(
        private readonly string $root,
        private readonly string $vendor,
        private readonly Slot $slot,
        private readonly Channel $channel,
        private readonly Taps $taps,
    ) {
        $this->scratch = $slot->scratch;
    }

    /**
     * Taps every script from the start, since a mutant may lead to a program or a socket in one that was loaded before it.
     *
     * @param  list<string>  $cached  the scripts that opcache holds without their taps
     */
    public function tapCalls(array $cached): void
    {
        FileStream::watchIncludes($cached);
        self::tapWith($this->taps);
        // The fork may go on to build a database image, which must see what is read.
        FileStream::install(ObservedInputs::of($this->root, $this->slot));
    }

    public function assign(Replacement $replacement): void
    {
        $this->replacement = $replacement;
        $this->file = (string) realpath("$this->root/$replacement->path");
        $this->text = $replacement->text;
        try {
            @PhpToken::tokenize($this->text, TOKEN_PARSE);
        } catch (CompileError) {
            $this->channel->replacementInvalid();
            exit(2);
        }
        $this->text = FileStream::unseen(fn (): ?string => FileStream::$rewrite?->__invoke($this->file, $this->text)) ?? $this->text;
        Hits::sendTo($this->channel);
        register_shutdown_function($this->report(...));
        $allowed = $replacement->mayChange === null ? null : array_flip($replacement->mayChange);
        $this->guard = new Guard(new Places($this->root, $this->slot), $this->scratch, $allowed, $replacement->mayAttempt);
        FileStream::$gate = GuardedStream::$guard = $this->guard;
        self::followRewrites($this->scratch);
        Outbound::checkWith(function (Attempt $attempt): void {
            // Until the text is loaded, nothing can differ from a plain run.
            if ($this->served) {
                $this->guard->attempt($attempt);
            }
            self::noteIfProgram($attempt);
        });
        if ($this->isByPath()) {
            file_put_contents("$this->scratch/substitute.php", $this->text);
            self::wrap($this->file, $this->scratch, $this->guard, $this->noteServed(...));
        } else {
            $this->classes = array_flip(array_map(strtolower(...), $replacement->classes));
        }
    }

    public function isMutant(): bool
    {
        return $this->replacement->isMutant ?? false;
    }

    public function isByPath(): bool
    {
        return $this->replacement->byPath ?? false;
    }

    /** @param list<string> $files */
    public function isAmong(array $files): bool
    {
        return in_array($this->file, $files, true);
    }

    public function hook(ClassLoader $composer, Hooks $hooks): void
    {
        // This loads Symbol now. The autoloader below could not, since it would be asked for that class too.
        $lastSegment = Symbol::lastSegment(...);
        spl_autoload_register(function (string $class) use ($composer, $lastSegment): void {
            $isNamed = isset($this->classes[$lastSegment($class)]);
            if ($isNamed && ! $this->isAmong(get_included_files()) && realpath((string) $composer->findFile($class)) === $this->file) {
                $this->noteServed();
                $wrapper = GuardedStream::innerWrapper();
                $this->guardFiles($wrapper);
                $text = $wrapper === null ? $this->text : Rewriter::apply($this->text, "$this->scratch/rewritten$this->file");
                SourceStream::requireAs($this->file, $text);
            }
        }, prepend: true);

        Clients::hook($hooks);
        $hooks->around('Illuminate\View\Compilers\Compiler', 'isExpired', function (Closure $original, array $arguments): bool {
            $this->views[$arguments[0]] = true;

            return $original(...$arguments);
        });
        $hooks->around('SebastianBergmann\Template\Template', 'render', $this->reachIsolatedTest(...), required: false);
    }

    /**
     * Ends a mutant's fork at its first failure. A control goes on, since a later test may be the one that loads the file.
     * The test framework's own options cannot do this, as it reads them in the fork server, which serves both.
     */
    public function endAtFailure(Stop $stop, Reporter $reporter): void
    {
        $isOver = fn (): bool => $this->isMutant() && $reporter->sawFailure();
        $stop->alsoIf = $isOver;
        register_shutdown_function(static function () use ($isOver): void {
            if ($isOver() && Detail::ofLastFatal() === null) {
                QuickExit::withCode(1);
            }
        });
    }

    /** Runs in the process of an isolated test, which has no channel. */
    public static function enter(string $file, string $scratch): void
    {
        $classes = [Guard::class, Places::class, Taps::class, Analyses::class, ContentCache::class];
        [$guard, $taps, $isMutant] = unserialize((string) file_get_contents("$scratch/substitute.guard"), ['allowed_classes' => $classes]);
        self::tapWith($taps);
        self::followRewrites($scratch);
        self::wrap($file, $scratch, $guard, static function () use ($scratch, $guard, $isMutant): void {
            touch("$scratch/substitute.served");
            Outbound::checkWith(static function (Attempt $attempt) use ($guard): void {
                $guard->attempt($attempt);
                self::noteIfProgram($attempt);
            });
            if ($isMutant) {
                $guard->guardStreams();
            }
        });
    }

    private static function followRewrites(string $scratch): void
    {
        FileStream::$rewrites = FileStream::unseen(static fn (): ?Rewrites => Rewrites::in(dirname($scratch).'/rewrites'));
    }

    private static function noteIfProgram(Attempt $attempt): void
    {
        if ($attempt->kind === Attempt::PROGRAM) {
            FileStream::unseen(static fn (): null => FileStream::$rewrites?->noteProgram());
        }
    }

    private static function tapWith(Taps $taps): void
    {
        // These could not be loaded later, from within the wrapper or while none is registered.
        array_map(class_exists(...), [GuardedStream::class, TextStream::class, WrapperCalls::class, Rewriter::class, ObservedInputs::class]);
        FileStream::$rewrite = static function (string $script, string $source) use ($taps): ?string {
            if (str_starts_with($script, dirname(__DIR__, 2))) {
                return null;
            }
            $tapped = $taps->rewrite($script, $source);
            $tapped = $taps->confine($script, $tapped ?? $source) ?? $tapped;

            return WrapperCalls::redirect($tapped ?? $source) ?? $tapped;
        };
        NativeRewriter::takeAsInstalled();
    }

    /**
     * It waits until the text is loaded, since until then nothing can differ from a plain run.
     *
     * @param  class-string|null  $wrapper  the project's own, if one is in place
     */
    private function guardFiles(?string $wrapper): void
    {
        $this->guard->isOn = true;
        if ($wrapper !== null) {
            GuardedStream::install($wrapper);

            return;
        }
        $observed = FileStream::observed() ?? ObservedInputs::of($this->root, $this->slot);
        // A mutant builds no database image, so it is spared the noting of each path.
        FileStream::install($this->isMutant() && ! $observed->isTracing() ? new ObservedInputs('/', ignored: '/^/') : $observed);
    }

    private static function wrap(string $file, string $scratch, Guard $guard, Closure $onServing): void
    {
        FileStream::$gate = GuardedStream::$guard = $guard;
        $guard->isOn = true;
        FileStream::substitute($file, static function () use ($scratch, $onServing): string {
            $onServing();

            return "$scratch/substitute.php";
        });
        GuardedStream::$substitute = static function (string $script) use ($file, $scratch, $onServing): ?string {
            if ($script !== $file) {
                return null;
            }
            $onServing();

            return Rewriter::apply((string) file_get_contents("$scratch/substitute.php"), "$scratch/rewritten$file");
        };
        // A fork that gets a file by its path starts afresh, so the project has no wrapper yet.
        FileStream::install(new ObservedInputs('/', ignored: '/^/'));
    }

    /** The script buffers its output just before it loads Composer's autoloader. */
    private function reachIsolatedTest(Closure $original): string
    {
        $script = $original();
        $at = strpos($script, 'ob_start();');
        if ($at === false || ! str_contains($script, 'composerAutoload')) {
            return $script;
        }
        file_put_contents("$this->scratch/substitute.php", $this->text);
        file_put_contents("$this->scratch/substitute.guard", serialize([$this->guard, $this->taps, $this->isMutant()]));
        $quoted = array_map(static fn (string $text): string => var_export($text, true), [dirname(__DIR__, 2).'/isolated.php', $this->file, $this->scratch]);

        return substr_replace($script, vsprintf('require %s; \\'.self::class.'::enter(%s, %s); ', $quoted), $at, 0);
    }

    private function noteServed(): void
    {
        $this->served = true;
        $this->channel->replacementServed();
        if ($this->isMutant()) {
            $this->guard->guardStreams();
        }
        // Endless recursion must end before the machine's memory does.
        if (isset($this->replacement->memoryLimit) && ini_get('memory_limit') === '-1') {
            @ini_set('memory_limit', (string) $this->replacement->memoryLimit);
        }
    }

    private function report(): void
    {
        $error = error_get_last();
        if ($error !== null && $error['type'] === E_COMPILE_ERROR && $error['file'] === $this->file) {
            $this->channel->replacementInvalid();
        }
        $included = get_included_files();
        // The packages' scripts are thousands, and are no inputs of a mutant's own.
        $outsidePackages = preg_grep('#^'.preg_quote($this->vendor, '#').'#', $included, PREG_GREP_INVERT) ?: [];
        $this->channel->substituted(
            bypassed: ! $this->served && $this->isAmong($included),
            inputs: array_values(array_filter([...$outsidePackages, ...array_keys($this->views)], fn (string $file): bool => str_starts_with($file, "$this->root/"))),
            peakBytes: memory_get_peak_usage(true),
        );
    }
}
