<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

use Closure;
use Probe\Worker\FrameworkRun;
use Probe\Worker\Protocol\Channel;
use Probe\Worker\Protocol\Envelope;
use Probe\Worker\Protocol\Slot;
use Probe\Worker\Protocol\SnippetJob;
use Probe\Worker\Protocol\StandbyJob;
use Probe\Worker\Record\Taps;
use Probe\Worker\Snippet\Session;
use Probe\Worker\Standby\Preloader;
use Probe\Worker\Standby\Standby;
use RuntimeException;

/**
 * The warm parent. It holds opcache's shared memory and never loads project code or `.env`,
 * so every child starts as clean as a new PHP process. A child may serve jobs in its turn; see ForkServer.
 */
final class Server
{
    /** @var resource */
    public readonly mixed $requests;

    private Channel $channel;

    /** A parked process has none, since its parent sees the same scripts. */
    private ?StatCache $statCache = null;

    private ?Standby $standby = null;

    public function __construct(private ScriptCache $cache, private readonly bool $parked)
    {
        $this->requests = fopen($parked ? 'php://fd/5' : 'php://fd/3', 'r') ?: throw new RuntimeException('cannot open the descriptor for requests');
        $this->channel = new Channel;
    }

    /** Returns only in the process that is to start the test framework. */
    public static function awaitJob(bool $fork): FrameworkRun
    {
        $server = new self(new ScriptCache, parked: false);
        $runtime = Runtime::describe();
        if ($fork && $runtime['can_fork']) {
            CleanUp::examine();
            OwnDrops::listen();
        }
        $server->channel->ready($runtime);
        $request = $server->awaitRequest($fork);
        if ($request->job instanceof SnippetJob) {
            (new Session($request->job, $request->slot, $server->cache))->serve();
        }

        return new FrameworkRun($request->job, $request->slot, new Channel, $server->cache);
    }

    /** Returns only in the process that is to act on the request. */
    public function awaitRequest(bool $fork): Envelope
    {
        while (($line = fgets($this->requests)) !== false) {
            $request = Envelope::decode($line);
            $job = $request->job;
            $this->cache->forget($request->forget);
            if ($job->needsTaps()) {
                $this->cache->findTapped(new Taps($job->setup->vendor, $request->slot));
            }
            if ($fork && ! $this->parked) {
                $this->statCache ??= new StatCache($job->setup->root, rtrim($job->setup->vendorPrefix(), '/'));
                $this->statCache->expectAgain($job->needsTaps() ? $this->cache->needingTaps() : []);
            }
            if ($job instanceof StandbyJob) {
                $later = $this->standBy($job, $request->slot);
                if ($later !== null) {
                    return $this->begin($later);
                }
            } elseif ($request->forStandby && $this->standby?->isWaiting()) {
                $this->handOver($this->standby, $line);
            } elseif (! $fork || $this->forkAndWait($job->parks())) {
                fclose($this->requests);

                return $this->begin($request);
            }
        }

        exit(0);
    }

    /** Comes first in the process that is to act on the request. */
    private function begin(Envelope $request): Envelope
    {
        // This closes the parent's end of its socket, so that the standby ends with the parent.
        $this->standby = null;
        if ($request->uncached) {
            $this->cache->bypass();
        } else {
            $this->cache->admitFilesOlderThan($request->settled);
        }

        return $request;
    }

    /** Returns null in the parent, once the new standby is ready or gone. In the standby it returns the request that comes for it. */
    private function standBy(StandbyJob $job, Slot $slot): ?Envelope
    {
        $this->standby?->discard();
        $this->standby = null;
        $standby = new Standby;
        if ($standby->pid === 0) {
            fclose($this->requests);
            (new Preloader($job, $slot, new Channel))->declareAll();
            [$line, $this->cache] = $standby->awaitRequest();
            self::startAfresh();

            return Envelope::decode($line);
        }
        $this->channel->forked($standby->pid);
        if ($standby->becomesReady()) {
            $this->standby = $standby;
        } else {
            $standby->discard();
        }
        $this->channel->exited(code: $this->standby === null ? 1 : 0, signal: 0, scripts: [], missedWarning: '', goneSuspects: [], fromParked: false, cacheIsFull: false);

        return null;
    }

    private function handOver(Standby $standby, string $line): void
    {
        $this->standby = null;
        $this->follow($standby->pid, false, function () use ($standby, $line): void {
            $standby->send($line, $this->cache);
        });
    }

    /** Drops what a new process would not have of its parent's. */
    private static function startAfresh(): void
    {
        mt_srand();
        clearstatcache(true);
        error_clear_last();
    }

    /** Returns true in the child, and false in the parent once the child is gone. */
    private function forkAndWait(bool $parks): bool
    {
        $pid = pcntl_fork();
        if ($pid === -1) {
            fwrite(STDERR, 'cannot fork: '.pcntl_strerror(pcntl_get_last_error())."\n");
            exit(1);
        }
        if ($pid === 0) {
            posix_setpgid(0, 0);
            self::startAfresh();

            return true;
        }

        $this->follow($pid, $parks);

        return false;
    }

    /** Reports a child as the job's, and returns once it is gone. $release sets going a child that is waiting. */
    public function follow(int $pid, bool $parks, ?Closure $release = null): void
    {
        posix_setpgid($pid, $pid);
        $this->channel->forked($pid);
        $notice = new ExitNotice($pid);
        $release?->__invoke();
        $status = $this->awaitEnd($pid, $parks, $notice);
        $notice->stopListening();
        posix_kill(-$pid, SIGKILL);
        $scripts = $this->cache->takeNewScripts();
        $compiled = FileCache::withoutRestored($scripts);
        $missedWarning = $parks ? '' : $this->cache->missedCompileWarning($compiled);
        // The verdict need not wait for the rewriting, unless the runner may save the file cache as soon as the job has ended.
        $isSaved = FileCache::isOn();
        if ($isSaved) {
            $this->rewriteCached($scripts, $compiled);
        }
        $this->channel->exited(
            code: $status !== null && pcntl_wifexited($status) ? (int) pcntl_wexitstatus($status) : 0,
            signal: $status !== null && pcntl_wifsignaled($status) ? (int) pcntl_wtermsig($status) : 0,
            scripts: $scripts,
            missedWarning: $missedWarning,
            goneSuspects: $this->cache->goneSuspects(),
            fromParked: $this->parked,
            cacheIsFull: $this->cache->isFull(),
        );
        if ($status === null) {
            // The next job must not meet a lock or a connection that the child still has.
            pcntl_waitpid($pid, $status);
        }
        if (! $isSaved) {
            $this->rewriteCached($scripts, $compiled);
        }
    }

    /**
     * @param  list<string>  $scripts  those that the job added to opcache
     * @param  list<string>  $compiled  those of them that did not come from the file cache
     */
    private function rewriteCached(array $scripts, array $compiled): void
    {
        $this->cache->accountFor(function () use ($scripts, $compiled): void {
            $this->statCache?->rewriteCached($compiled, array_diff($scripts, $compiled));
        });
    }

    /**
     * Returns the child's status, or null if it has given notice and is yet to be reaped.
     * The runner is silent during a job, so readable input means that it died.
     */
    private function awaitEnd(int $pid, bool $parks, ExitNotice $notice): ?int
    {
        while (pcntl_waitpid($pid, $status, WNOHANG) !== $pid) {
            if ($notice->hasCome()) {
                return null;
            }
            $read = [$this->requests];
            $none = null;
            if (@stream_select($read, $none, $none, 0, 50_000) > 0) {
                // A parked child sees the same, and needs a moment to kill a job of its own.
                if ($parks) {
                    usleep(200_000);
                }
                posix_kill(-$pid, SIGKILL);
                exit(0);
            }
        }

        return $status;
    }
}
