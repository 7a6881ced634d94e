<?php

declare(strict_types=1);

namespace Probe\Worker\Servers;

use Closure;
use Composer\Autoload\ClassLoader;
use Probe\Worker\Confine\Attempt;
use Probe\Worker\Confine\Commands;
use Probe\Worker\Confine\Outbound;
use Probe\Worker\Record\Calls;
use Probe\Worker\Record\FileStream;

/**
 * Tells when a test may be about to use the database other than by a query of Laravel's: through a PDO object, or a program.
 * Taps and hooks see most programs start. For the rest, the project's source shows which classes can start one.
 */
final class UnseenUses
{
    /** @var (Closure(): void)|null */
    private ?Closure $then = null;

    private bool $watchesLoading = false;

    public function __construct(private readonly TestClasses $classes, private readonly Commands $commands) {}

    /** @param Closure(): void $then is called once at most */
    public function await(TestClass $class, Closure $then): void
    {
        $this->then = $then;
        if ($class->mayGoAroundLaravel()) {
            $this->tell();

            return;
        }
        Outbound::$beforeProgram = function (Attempt $attempt): void {
            if (! $this->commands->changesNothing($attempt->detail)) {
                $this->tell();
            }
        };
        // A recording fork has taps in every script.
        if (! $this->watchesLoading && Calls::$recorder === null) {
            $this->watchesLoading = true;
            spl_autoload_register($this->beforeLoading(...), prepend: true);
        }
    }

    public function stop(): void
    {
        [$this->then, Outbound::$beforeProgram] = [null, null];
    }

    private function beforeLoading(string $class): void
    {
        foreach ($this->then === null ? [] : ClassLoader::getRegisteredLoaders() as $composer) {
            $file = (string) $composer->findFile($class);
            if (FileStream::unseen(fn (): bool => $this->classes->isProjects($file) && preg_match(TestClass::GOES_AROUND, (string) file_get_contents($file)) === 1)) {
                [$then, $this->then] = [$this->then, null];
                // A migration may need the class, and PHP would not look for it a second time.
                spl_autoload_call($class);
                $this->then = $then;
                $this->tell();

                return;
            }
        }
    }

    private function tell(): void
    {
        $then = $this->then;
        $this->stop();
        $then?->__invoke();
    }
}
