<?php

declare(strict_types=1);

namespace Probe\Worker\Protocol;

use Probe\Worker\Events\Detail;
use RuntimeException;

/**
 * Sends events to the runner, one JSON object a line, on a descriptor that tests do not use.
 * There is one method for each event, and one Go type in the package `executor/event` or `worker`.
 */
final class Channel
{
    private const ANNOUNCE_MICROS = 100_000;

    /** @var resource|null */
    private mixed $stream = null;

    /** Whether to wait after a test's start, so that the news outlives a runner that the test kills. */
    public bool $announces = false;

    private int $owner;

    private int $epoch;

    public function __construct()
    {
        $this->adopt();
    }

    /** Makes this process the one that speaks for the job. */
    public function adopt(): void
    {
        $this->owner = (int) getmypid();
        $this->epoch = hrtime(true);
    }

    /** @param array<string, mixed> $php as Runtime describes it */
    public function ready(array $php): void
    {
        $this->send('ready', ['php' => $php]);
    }

    public function forked(int $pid): void
    {
        $this->send('forked', ['pid' => $pid]);
    }

    /**
     * The job's process is waiting for the jobs that it will fork.
     *
     * @param  list<string>  $scripts  those that it added to opcache
     * @param  ''|'deprecation'|'unknown'|'warning'  $missedWarning  the worst that was raised where no test could see it
     */
    public function parked(array $scripts, string $missedWarning = ''): void
    {
        $this->send('primed', ['scripts' => $scripts, 'unheard' => $missedWarning]);
    }

    /**
     * @param  list<string>  $scripts  those that the job loaded, and that the runner is not watching yet
     * @param  list<string>  $replaced  those that may have been swapped for others of the same mtime
     * @param  list<string>  $compiled  those that it loaded from a folder of caches
     */
    public function included(array $scripts, array $replaced, array $compiled): void
    {
        $this->send('included', ['scripts' => $scripts, 'replaced' => $replaced, 'compiled' => $compiled]);
    }

    /**
     * @param  list<string>  $scripts  those that the job added to opcache
     * @param  ''|'deprecation'|'unknown'|'warning'  $missedWarning
     * @param  list<string>  $goneSuspects  deleted scripts, whose warnings the job may have missed if it included one
     */
    public function exited(int $code, int $signal, array $scripts, string $missedWarning, array $goneSuspects, bool $fromParked, bool $cacheIsFull): void
    {
        $this->send('exited', [
            'code' => $code, 'signal' => $signal, 'scripts' => $scripts, 'unheard' => $missedWarning, 'gone' => $goneSuspects,
            'primed' => $fromParked, 'full' => $cacheIsFull,
        ]);
    }

    public function frameworkStarted(string $version): void
    {
        $this->send('runner', ['version' => $version]);
    }

    /** Probe cannot hook this version of the framework. */
    public function unsupported(Detail $detail): void
    {
        $this->send('unsupported', ['detail' => $detail]);
    }

    public function bootstrapping(): void
    {
        $this->send('bootstrap');
    }

    public function bootstrapped(): void
    {
        $this->send('bootstrapped');
    }

    public function loadingFile(string $file): void
    {
        $this->send('load', ['file' => $file]);
    }

    public function runningFile(string $file): void
    {
        $this->send('enter', ['file' => $file]);
    }

    public function leftFile(): void
    {
        $this->send('leave');
    }

    /** A fault outside any test. */
    public function problem(Detail $detail): void
    {
        $this->send('problem', ['detail' => $detail]);
    }

    public function issue(?int $test, Detail $detail, bool $weak): void
    {
        $this->send('issue', ['test' => $test, 'detail' => $detail, 'weak' => $weak]);
    }

    /** @param list<int> $tests */
    public function remark(string $kind, string $message, string $place, array $tests): void
    {
        $this->send('remark', ['kind' => $kind, 'message' => $message, 'place' => $place, 'tests' => $tests]);
    }

    public function fatal(Detail $detail): void
    {
        $this->send('fatal', ['detail' => $detail]);
    }

    /** The result of a job that asks a question. Each kind of job has its own shape. */
    public function answer(mixed $answer): void
    {
        $this->send('answer', ['answer' => $answer]);
    }

    /** The framework has run its whole suite. */
    public function done(): void
    {
        $this->send('done');
    }

    /**
     * The tests that will run. Later events name a test by its place in this list.
     *
     * @param  list<array{file: string, id: string, name: string, class: string, line: int}>  $tests
     */
    public function plan(array $tests, ?int $seed): void
    {
        $this->send('plan', ['tests' => $tests, 'seed' => $seed]);
    }

    /**
     * @param  int  $printed  how many bytes the process has written to STDOUT so far
     * @param  string  $pattern  the --filter that picks this test
     */
    public function testStarted(int $test, int $printed, string $pattern): void
    {
        $this->send('start', ['test' => $test, 'printed' => $printed, 'pattern' => $pattern]);
        if ($this->announces) {
            usleep(self::ANNOUNCE_MICROS);
        }
    }

    /** @param 'failed'|'errored' $status */
    public function attempt(int $test, string $status, Detail $detail): void
    {
        $this->send('attempt', ['test' => $test, 'status' => $status, 'detail' => $detail]);
    }

    /** @param 'failed'|'errored'|'skipped' $status */
    public function outcome(int $test, string $status, ?Detail $detail): void
    {
        $this->send('outcome', ['test' => $test, 'status' => $status, 'detail' => $detail]);
    }

    public function testFinished(int $test, int $assertions, int $printed): void
    {
        $this->send('finish', ['test' => $test, 'assertions' => $assertions, 'printed' => $printed]);
    }

    public function echoed(?int $test, string $text): void
    {
        $this->send('echoed', ['test' => $test, 'text' => $text]);
    }

    public function snapshotCreated(): void
    {
        $this->send('snapshot');
    }

    /** A local disk is writing to this path of the project. */
    public function wrote(string $file): void
    {
        $this->send('wrote', ['file' => $file]);
    }

    /** @param array<string, array{used?: int, built?: int, refused?: string, given_way_ms?: float}> $pieces */
    public function prepared(array $pieces, int $bootNanos, int $migrationNanos): void
    {
        $this->send('prepared', ['pieces' => (object) $pieces, 'boot' => $bootNanos, 'migration' => $migrationNanos]);
    }

    /**
     * A database's image is in the scratch folder.
     *
     * @param  list<string>  $inputs  the paths that it was made from
     */
    public function image(string $file, array $inputs): void
    {
        $this->send('image', ['file' => $file, 'inputs' => $inputs]);
    }

    /**
     * @param  array<string, array<string, mixed>>  $classes  the packages' classes that a fork of the fork server had to load, each with the fields of a PackageClass
     * @param  list<string>  $scripts  the packages' scripts that it had to load
     */
    public function declared(array $classes, array $scripts): void
    {
        $this->send('declared', ['classes' => (object) $classes, 'scripts' => $scripts]);
    }

    /**
     * @param  array<string, array<string, mixed>>  $classes  the packages' classes that the job had to load, each with the fields of a PackageClass
     * @param  list<string>  $scripts  the scripts that it loaded, apart from the packages'
     * @param  list<string>  $packageScripts  the packages' scripts that it had to load
     * @param  bool  $mayOverride  whether the project may load classes of its own in place of the packages'
     */
    public function census(array $classes, array $scripts, array $packageScripts, string $temporary, bool $mayOverride): void
    {
        $this->send('census', ['classes' => (object) $classes, 'scripts' => $scripts, 'package_scripts' => $packageScripts, 'temporary' => $temporary, 'may_override' => $mayOverride]);
    }

    /** @param array<string, mixed> $inputs as Recorder reports them */
    public function observed(array $inputs): void
    {
        $this->send('trail', ['trail' => $inputs]);
    }

    /** @param array<string, mixed> $piece as Pieces takes it */
    public function coverage(string $file, array $piece): void
    {
        $this->send('coverage', ['file' => $file, 'answer' => $piece]);
    }

    /** @param 'source'|'driver'|'changed' $cause */
    public function unmeasured(string $cause, string $message = ''): void
    {
        $this->send('unmeasured', ['detail' => ['type' => $cause, 'message' => $message]]);
    }

    public function replacementServed(): void
    {
        $this->send('served');
    }

    /** The replacement does not compile. */
    public function replacementInvalid(): void
    {
        $this->send('invalid');
    }

    public function hit(int $block): void
    {
        $this->send('hit', ['block' => $block]);
    }

    /**
     * @param  bool  $bypassed  whether the real file was loaded in place of the replacement
     * @param  list<string>  $inputs  the project's scripts and views that the job loaded
     */
    public function substituted(bool $bypassed, array $inputs, int $peakBytes): void
    {
        $this->send('substituted', ['bypassed' => $bypassed, 'inputs' => $inputs, 'peak' => $peakBytes]);
    }

    /** @param string $reply the file in the scratch folder that is to say whether the line changes nothing */
    public function askAboutCommand(string $line, string $reply): void
    {
        $this->send('command', ['line' => $line, 'reply' => $reply]);
    }

    public function booted(?string $migrateError): void
    {
        $this->send('booted', ['migrate_error' => $migrateError]);
    }

    public function snippetStarted(): void
    {
        $this->send('snippet');
    }

    /** @param list<string> $scripts */
    public function snippetLoaded(array $scripts): void
    {
        $this->send('loaded', ['inputs' => $scripts]);
    }

    public function snippetDumped(string $text): void
    {
        $this->send('dumped', ['text' => $text]);
    }

    /** @param array<string, mixed> $fields */
    private function send(string $event, array $fields = []): void
    {
        // A process that a test forked must not speak for the job.
        if (getmypid() !== $this->owner) {
            return;
        }
        if (! is_resource($this->stream)) {
            $this->stream = fopen('php://fd/4', 'w') ?: throw new RuntimeException('cannot open the descriptor for events');
        }
        $line = json_encode(
            ['event' => $event, 'us' => intdiv(hrtime(true) - $this->epoch, 1000)] + $fields,
            JSON_INVALID_UTF8_SUBSTITUTE | JSON_UNESCAPED_SLASHES | JSON_PARTIAL_OUTPUT_ON_ERROR,
        );
        // The leading break ends any line that a killed process left unfinished.
        fwrite($this->stream, "\n$line\n");
    }
}
