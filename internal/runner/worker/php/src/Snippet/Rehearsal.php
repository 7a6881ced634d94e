<?php

declare(strict_types=1);

namespace Probe\Worker\Snippet;

use Closure;
use Illuminate\Container\Container;
use Illuminate\Database\SQLiteConnection;
use Illuminate\Support\Collection;
use LogicException;
use PDO;
use Probe\Worker\Confine\Commits;
use Probe\Worker\Process\ExitNotice;
use Probe\Worker\Protocol\Envelope;
use Throwable;

/**
 * Does what every snippet does, on objects that it throws away. Most of a short snippet's time goes to the page
 * faults of a new fork, and a fork that is still waiting for its request can have those ahead.
 */
final class Rehearsal
{
    private const CODE = 'return json_decode(\'{"a":["b"]}\', true) + [(new \ArrayObject([\'c\']))->count()];';

    /** Loads the classes of Probe's own that snippets need. */
    public static function beforeForking(): void
    {
        array_map(class_exists(...), [Commits::class, ExitNotice::class]);
        self::evaluate();
    }

    /**
     * @param  string|null  $request  an earlier one, if there was any
     * @param  Closure(): bool  $until  says that the real request has come
     */
    public static function inFork(?string $request, Closure $until): void
    {
        $steps = [
            static fn (): ?Envelope => $request !== null ? Envelope::decode($request) : null,
            get_included_files(...),
            self::evaluate(...),
            self::useContainer(...),
            self::useTransaction(...),
        ];
        // Nobody would watch a script that was loaded now, and it could change before the request comes.
        $refuse = static fn (string $class): never => throw new LogicException("$class is not loaded");
        spl_autoload_register($refuse, prepend: true);
        try {
            while ($steps !== [] && ! $until()) {
                array_shift($steps)();
            }
        } catch (Throwable) {
            // The app has done without Laravel or without SQLite, and so may its snippets.
        } finally {
            spl_autoload_unregister($refuse);
        }
    }

    private static function evaluate(): void
    {
        Value::encode(Code::run(self::CODE), 100);
    }

    /** This container is not the app's, so none of the project's bindings runs. */
    private static function useContainer(): void
    {
        $container = new Container;
        $container->instance('list', new Collection([1, 0]));
        $container->make('list')->filter()->count();
    }

    /** This connection has no listeners, and no data. */
    private static function useTransaction(): void
    {
        $connection = new SQLiteConnection(new PDO('sqlite::memory:'), ':memory:', '', ['driver' => 'sqlite']);
        $connection->beginTransaction();
        $connection->rollBack();
    }
}
