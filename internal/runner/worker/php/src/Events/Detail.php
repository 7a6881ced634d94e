<?php

declare(strict_types=1);

namespace Probe\Worker\Events;

use Throwable;

/** Describes a fault as {type, message, diff, frames}, each frame "file:line", innermost first. */
final class Detail
{
    private const FATAL = E_ERROR | E_PARSE | E_CORE_ERROR | E_COMPILE_ERROR | E_USER_ERROR;

    private const LONGEST_TEXT = 32_000;

    private const MOST_FRAMES = 200;

    /** @return array<string, mixed> */
    public static function of(Throwable $error, string $diff = ''): array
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

    /** @return array<string, mixed>|null the fatal error that is ending the process, if one is */
    public static function ofLastFatal(): ?array
    {
        if (($error = error_get_last()) === null || ! ($error['type'] & self::FATAL)) {
            return null;
        }

        return self::make('Fatal error', explode("\nStack trace:", $error['message'])[0], [$error['file'].':'.$error['line']]);
    }

    /**
     * @param  list<string>  $frames
     * @return array<string, mixed>
     */
    public static function make(string $type, string $message, array $frames = [], string $diff = ''): array
    {
        return [
            'type' => $type,
            'message' => self::cut($message),
            'diff' => self::cut($diff),
            'frames' => array_slice($frames, 0, self::MOST_FRAMES),
        ];
    }

    /** The end is kept too: Laravel puts the cause of a failed request after the whole response. */
    private static function cut(string $text): string
    {
        $half = intdiv(self::LONGEST_TEXT, 2);

        return strlen($text) > self::LONGEST_TEXT ? substr($text, 0, $half).' … [cut] … '.substr($text, -$half) : $text;
    }
}
