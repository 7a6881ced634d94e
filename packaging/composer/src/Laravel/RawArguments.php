<?php

declare(strict_types=1);

namespace Probe\Laravel;

use Probe\ProbeException;
use ReflectionProperty;
use Symfony\Component\Console\Input\ArgvInput;
use Symfony\Component\Console\Input\ArrayInput;
use Symfony\Component\Console\Input\InputInterface;

/**
 * Recovers what followed a command's name. Symfony's parsing drops flags that it does not know,
 * and not all of its versions offer the unparsed words.
 *
 * @internal
 */
final class RawArguments
{
    /** Artisan's own, which Composer scripts, nested commands and habit add. */
    private const IGNORED = '/\A(--(ansi|no-ansi|no-interaction|quiet|silent|verbose(=\d)?)|-[nqv]+)\z/';

    /** @return list<string> */
    public static function of(InputInterface $input): array
    {
        $words = match (true) {
            $input instanceof ArgvInput => (new ReflectionProperty(ArgvInput::class, 'tokens'))->getValue($input),
            $input instanceof ArrayInput => self::spell((new ReflectionProperty(ArrayInput::class, 'parameters'))->getValue($input)),
            default => throw new ProbeException('Probe cannot read arguments from '.$input::class.'. Call vendor/bin/probe.'),
        };
        $name = array_search($input->getFirstArgument(), $words, true);
        if ($name !== false) {
            unset($words[$name]);
        }

        $end = array_search('--', $words, true);

        return array_values(array_filter(
            $words,
            static fn (string $word, int $place): bool => $end !== false && $place > $end || preg_match(self::IGNORED, $word) !== 1,
            ARRAY_FILTER_USE_BOTH,
        ));
    }

    /**
     * @param  array<int|string, mixed>  $parameters
     * @return list<string>
     */
    private static function spell(array $parameters): array
    {
        $words = [];
        foreach ($parameters as $key => $values) {
            foreach (is_array($values) ? $values : [$values] as $value) {
                if (! str_starts_with((string) $key, '-')) {
                    $words[] = (string) $value;
                } elseif ($value !== false) {
                    $words[] = $value === true || $value === null ? "$key" : "$key=$value";
                }
            }
        }

        return $words;
    }
}
