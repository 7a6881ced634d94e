<?php

declare(strict_types=1);

namespace Probe\Worker\Snippet;

use Closure;
use Illuminate\Container\Container;
use Illuminate\Database\Connection;
use Probe\Worker\Confine\Attempt;
use Probe\Worker\Confine\Clients;
use Probe\Worker\Confine\Native\Hold;
use Probe\Worker\Confine\Outbound;
use Probe\Worker\Hook\Hooks;
use Throwable;

/**
 * What the app read from real databases and services as it booted. The booted app is good only while each still gives the same answer.
 * A query or a read of Redis is asked again, in a way that cannot write. Anything else cannot be, so it outdates the app at once.
 */
final class BootReads
{
    private const DATABASE = 'database';

    private const SERVICE = 'service';

    private const READ = '/^[\s(]*+(select|show|describe|with)\b/i';

    /** @var array<string, array{self::DATABASE|self::SERVICE, Closure(ReadOnlyQueries): mixed, string}> each read's source, how to repeat it, and a hash of its answer */
    private array $reads = [];

    /** @var self::DATABASE|self::SERVICE|null the source of a read that cannot be repeated */
    private ?string $unrepeatable = null;

    private bool $isBooting = false;

    /** How many reads are under way that will be noted when they end. */
    private int $underWay = 0;

    /** @param Closure(Connection): bool $isStandIn tells the connections that nobody else writes to */
    public function __construct(Hooks $hooks, private readonly Closure $isStandIn)
    {
        $hooks->around(Connection::class, 'run', $this->query(...));
        $hooks->around('Illuminate\Redis\Connections\Connection', 'command', $this->command(...), required: false);
    }

    public function during(Closure $boot): void
    {
        $this->isBooting = true;
        Hold::$onStatement = fn (string $sql): null => preg_match(self::READ, $sql) ? $this->cannotRepeat(self::DATABASE) : null;
        // PHP's own streams tell of a request only to its context, or from PHP 8.4 on through the last response.
        stream_context_set_params(stream_context_get_default(), ['notification' => fn (int $news): null => $news === STREAM_NOTIFY_CONNECT ? $this->cannotRepeat(self::SERVICE) : null]);
        try {
            Outbound::overhearing(fn (Attempt $attempt): null => $attempt->kind === Attempt::PROGRAM ? null : $this->cannotRepeat(self::SERVICE), $boot);
            if (function_exists('http_get_last_response_headers') && http_get_last_response_headers() !== null) {
                $this->cannotRepeat(self::SERVICE);
            }
        } finally {
            [$this->isBooting, Hold::$onStatement] = [false, null];
        }
    }

    /** The source of a read whose answer may be another by now, if there is one. */
    public function outdated(): ?string
    {
        if ($this->unrepeatable !== null || $this->reads === []) {
            return $this->unrepeatable;
        }
        $queries = new ReadOnlyQueries;
        try {
            foreach ($this->reads as [$source, $repeat, $answer]) {
                try {
                    $present = self::digest($repeat($queries));
                } catch (Throwable $error) {
                    $present = self::failure($error);
                }
                if ($present !== $answer) {
                    return $source;
                }
            }
        } finally {
            $queries->end();
        }

        return null;
    }

    /** @param list<mixed> $arguments the SQL and its bindings */
    private function query(Closure $original, array $arguments, Connection $connection): mixed
    {
        if (! $this->isBooting || ($this->isStandIn)($connection) || ! preg_match(self::READ, $arguments[0])) {
            return $original(...$arguments);
        }
        if (! ReadOnlyQueries::canRun($arguments[0], $connection->getDriverName())) {
            $this->cannotRepeat(self::DATABASE);

            return $original(...$arguments);
        }
        $repeat = static fn (ReadOnlyQueries $queries): array => $queries->select($connection, $arguments[0], $arguments[1]);

        return $this->note(self::DATABASE, [$connection->getName(), $arguments[0], $arguments[1]], static fn (): mixed => $original(...$arguments), $repeat);
    }

    /** @param list<mixed> $arguments the command and its parameters */
    private function command(Closure $original, array $arguments, object $connection): mixed
    {
        if (! $this->isBooting || ! Clients::readsRedis($arguments[0])) {
            return $original(...$arguments);
        }
        // A fork must not use its parent's socket.
        $name = method_exists($connection, 'getName') ? $connection->getName() : null;
        $repeat = static fn (): mixed => Container::getInstance()['redis']->connection($name)->command(...$arguments);

        return $this->note(self::SERVICE, [$name, $arguments], static fn (): mixed => $original(...$arguments), $repeat);
    }

    /**
     * Makes a read, and keeps its first answer.
     *
     * @param  self::DATABASE|self::SERVICE  $source
     * @param  list<mixed>  $identity
     */
    private function note(string $source, array $identity, Closure $read, Closure $repeat): mixed
    {
        $key = $source.json_encode($identity, JSON_INVALID_UTF8_SUBSTITUTE | JSON_PARTIAL_OUTPUT_ON_ERROR);
        $this->underWay++;
        try {
            $answer = $read();
        } catch (Throwable $error) {
            $this->reads[$key] ??= [$source, $repeat, self::failure($error)];

            throw $error;
        } finally {
            $this->underWay--;
        }
        // A cursor gives a statement, whose rows are not seen.
        if (is_object($answer)) {
            $this->cannotRepeat($source);
        } elseif ($source === self::SERVICE || is_array($answer)) {
            $this->reads[$key] ??= [$source, $repeat, self::digest($answer)];
        }

        return $answer;
    }

    /** @param self::DATABASE|self::SERVICE $source */
    private function cannotRepeat(string $source): null
    {
        if ($this->isBooting && $this->underWay === 0) {
            $this->unrepeatable ??= $source;
        }

        return null;
    }

    /** The code tells a query that fails as it did before from one that now fails because it would write. */
    private static function failure(Throwable $error): string
    {
        return 'failed with '.$error->getCode();
    }

    private static function digest(mixed $answer): string
    {
        return hash('xxh128', var_export($answer, true));
    }
}
