<?php

declare(strict_types=1);

namespace Probe\Worker\Events;

use Throwable;

/** Describes a fault. It is sent as a JSON object with these properties. */
final readonly class Detail
{
    private const FATAL = E_ERROR | E_PARSE | E_CORE_ERROR | E_COMPILE_ERROR | E_USER_ERROR;

    private const MAX_TEXT_BYTES = 32_000;

    private const MAX_FRAMES = 200;

    /** @param list<string> $frames each "file:line", innermost first */
    private function __construct(public string $type, public string $message, public string $diff, public array $frames) {}

    public static function of(Throwable $error, string $diff = ''): self
    {
        $frames = [$error->getFile().':'.$error->getLine()];
        $trace = method_exists($error, 'getSyntheticTrace') ? $error->getSyntheticTrace() : $error->getTrace();
        foreach (method_exists($error, 'getSerializableTrace') ? $error->getSerializableTrace() : $trace as $frame) {
            if (isset($frame['file'], $frame['line'])) {
                $frames[] = $frame['file'].':'.$frame['line'];
            }
        }
        $type = method_exists($error, 'getClassName') && $error instanceof \PHPUnit\Framework\Exception ? $error->getClassName() : $error::class;

        return self::make($type, $error->getMessage(), $frames, $diff);
    }

    /** The fatal error that is ending the process, if one is. */
    public static function ofLastFatal(): ?self
    {
        $error = error_get_last();
        if ($error === null || ! ($error['type'] & self::FATAL)) {
            return null;
        }

        return self::make('Fatal error', explode("\nStack trace:", $error['message'])[0], [$error['file'].':'.$error['line']]);
    }

    /** @param list<string> $frames */
    public static function make(string $type, string $message, array $frames = [], string $diff = ''): self
    {
        return new self($type, self::cut($message), self::cut($diff), array_slice($frames, 0, self::MAX_FRAMES));
    }

    public function withType(string $type): self
    {
        return new self($type, $this->message, $this->diff, $this->frames);
    }

    /** The end is kept too: Laravel puts the cause of a failed request after the whole response. */
    public static function cut(string $text): string
    {
        $half = intdiv(self::MAX_TEXT_BYTES, 2);

        return strlen($text) > self::MAX_TEXT_BYTES ? substr($text, 0, $half).' … [cut] … '.substr($text, -$half) : $text;
    }
}
