<?php

declare(strict_types=1);

namespace Probe\Worker\Confine;

use Closure;
use Illuminate\Filesystem\FilesystemManager;
use LogicException;
use Probe\Worker\Confine\Native\Hold;
use Probe\Worker\Confine\Native\PharStream;
use Probe\Worker\Confine\Native\Rewriter;
use Probe\Worker\Hook\Hooks;
use Probe\Worker\Protocol\Slot;
use Probe\Worker\Record\FileStream;
use Probe\Worker\Record\ObservedInputs;
use Probe\Worker\Record\Taps;
use SplFileInfo;

/**
 * What code may do when Probe runs it on its own account, or against a database that is not the app's. It reads the
 * real files, and its changes go to an Overlay. What cannot be given a stand-in is refused by name. Databases are the caller's to replace.
 * Make it before the app's providers run, since it hooks classes as they load.
 */
final class Policy
{
    public const OWN_ACCOUNT = 'it runs this code on its own account. Skip that step when testing, or when the database is empty.';

    /** The first attempt that it refused. The code may have caught the error. */
    public ?Attempt $refused = null;

    private readonly Overlay $overlay;

    private readonly string $store;

    private readonly Commands $commands;

    private readonly Taps $taps;

    public function __construct(Hooks $hooks, string $root, private readonly Slot $slot)
    {
        $this->store = $slot->folder.'/overlay';
        FileStream::unseen(fn (): null => self::clear($this->store));
        $this->overlay = new Overlay(new Places($root, $slot), $this->store);
        $this->commands = new Commands($slot);
        $this->taps = $hooks->taps();
        Clients::hook($hooks);
        $hooks->around('Illuminate\Filesystem\FilesystemManager', 'resolve', $this->resolveDisk(...), required: false);
        foreach (['League\Flysystem\Local\LocalFilesystemAdapter', 'League\Flysystem\Adapter\Local'] as $adapter) {
            $hooks->around($adapter, 'deleteFileInfoObject', $this->deleteEntry(...), required: false);
        }
    }

    /**
     * Runs work that nobody asked for, such as migrations, away from every real file, service and program.
     *
     * @param  FilesystemManager|null  $disks  the app's, unless the work makes the app
     */
    public function around(?object $disks, Closure $work): mixed
    {
        // A disk that is already open may lead to a server.
        $swap = static fn (array $open): array => $disks === null ? [] : (fn (): array => [$this->disks, $this->disks = $open][0])->call($disks);
        [$open, $wasInForce] = [$swap([]), $this->isInForce()];
        $streams = RefusingStream::refuseWith(fn (Attempt $attempt): never => $this->refuse($attempt, self::OWN_ACCOUNT));
        $this->confineFiles();
        [$advice, Hold::$advice] = [Hold::$advice, 'Use one of Laravel\'s connections, or skip that step when testing.'];
        try {
            return Outbound::under(fn (Attempt $attempt): null => $this->check($attempt, self::OWN_ACCOUNT), $work);
        } finally {
            Hold::releaseAll();
            Hold::$advice = $advice;
            $this->overlay->coversAll = $wasInForce;
            RefusingStream::refuseWith($streams);
            if (! $wasInForce) {
                $this->overlay->uncover();
                FileStream::$overlay = null;
                PharStream::uninstall();
            }
            $swap($open);
        }
    }

    /** Whether changes to files go to the overlay. */
    public function isInForce(): bool
    {
        return $this->overlay->coversAll;
    }

    /** From now on, changes to files go to the overlay, and a disk that is not local is an empty one there. */
    public function confineFiles(): void
    {
        $this->overlay->coversAll = true;
        $this->install();
    }

    /**
     * From now on, refuses requests, writes to services, and programs that may change something.
     *
     * @param  string  $reason  completes "Probe refused to start rm, because"
     */
    public function refuseOutbound(string $reason): void
    {
        Outbound::checkWith(fn (Attempt $attempt): null => $this->check($attempt, $reason));
        RefusingStream::refuseWith(fn (Attempt $attempt): never => $this->refuse($attempt, $reason));
    }

    /** Call it in a fork, whose changes the next fork must not see. */
    public function enterFork(): void
    {
        $this->overlay->storeIn($this->slot->scratch.'/overlay');
        $this->install();
    }

    private function check(Attempt $attempt, string $reason): null
    {
        $changesNothing = $attempt->kind === Attempt::PROGRAM ? $this->commands->changesNothing($attempt->detail) : $attempt->onlyReads;

        return $changesNothing ? null : $this->refuse($attempt, $reason);
    }

    private function refuse(Attempt $attempt, string $reason): never
    {
        $this->refused ??= $attempt;

        throw new LogicException("Probe refused to $attempt->action, because $reason");
    }

    /** The wrapper slows each file operation, so it waits until there is something to cover. */
    private function install(): void
    {
        if (! $this->isInForce()) {
            return;
        }
        FileStream::$overlay = $this->overlay;
        Rewriter::install($this->taps);
        PharStream::install();
        if (FileStream::observed() === null) {
            FileStream::install(new ObservedInputs('/', ignored: '/^/'));
        }
    }

    /** @param list<mixed> $arguments the disk's name, and its settings if it is made on demand */
    private function resolveDisk(Closure $original, array $arguments, FilesystemManager $manager): mixed
    {
        $settings = $arguments[1] ?? (fn (): mixed => $this->getConfig($arguments[0]))->call($manager);
        // These two are made of other disks, which come through here.
        if (! $this->isInForce() || in_array($settings['driver'] ?? null, [null, 'scoped', 'read-through'], true)) {
            return $original(...$arguments);
        }
        if ($settings['driver'] !== 'local') {
            $settings = ['driver' => 'local', 'root' => "$this->store/disks/".rawurlencode("$arguments[0]")] + $settings;
        }
        $this->overlay->cover((string) $settings['root']);

        return $original($arguments[0], $settings);
    }

    /**
     * Flysystem empties a folder by real paths. A file that is only in the overlay has none, and one behind a link has another.
     *
     * @param  list<SplFileInfo>  $arguments
     */
    private function deleteEntry(Closure $original, array $arguments): mixed
    {
        if (! $this->isInForce()) {
            return $original(...$arguments);
        }
        $path = $arguments[0]->getPathname();

        return $arguments[0]->getType() === 'dir' ? @rmdir($path) : @unlink($path);
    }

    /** The overlay's folders are empty, so one level is all. */
    private static function clear(string $store): null
    {
        foreach (is_dir($store) ? array_diff(scandir($store), ['.', '..']) : [] as $entry) {
            if (is_dir("$store/$entry")) {
                @rmdir("$store/$entry");
            } else {
                unlink("$store/$entry");
            }
        }

        return null;
    }
}
