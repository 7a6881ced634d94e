<?php

declare(strict_types=1);

namespace Probe\Settings;

use UnexpectedValueException;

/**
 * Carries config/probe.php over to probe.yaml. That file is committed, so it gets no variable's value, which
 * may be a secret, and no path of this machine's project folder.
 *
 * @internal
 */
final class Conversion
{
    /** @var array<string, mixed> */
    private array $values = [];

    /** @var list<string> */
    private array $notes = [];

    public function __construct(PhpConfig $config, private readonly Template $template, private readonly string $root)
    {
        $local = $this->flatten($config->local);
        foreach ($this->flatten($config->portable) + array_fill_keys(array_keys($local), null) as $key => $value) {
            $this->carry((string) $key, $value, $local[$key] ?? null);
        }
        foreach ($config->variables as $variable) {
            if (! $template->mentions($variable)) {
                $this->notes[] = "$variable no longer sets a key: probe.yaml has no env().";
            }
        }
    }

    /** @return array<string, mixed> by dotted key, those that are not the default */
    public function values(): array
    {
        return $this->values;
    }

    /** @return list<string> */
    public function report(): array
    {
        return [
            $this->values === [] ? 'config/probe.php changes no default.' : 'From config/probe.php: '.implode(', ', array_keys($this->values)).'.',
            ...$this->notes,
        ];
    }

    private function carry(string $key, mixed $value, mixed $localValue): void
    {
        if (! $this->template->has($key)) {
            $this->notes[] = "$key has no counterpart, and is left out.";

            return;
        }
        try {
            $value = $this->plain($value);
            if ($value !== null && ! $this->template->isDefault($key, $value)) {
                $this->values[$key] = $value;
            }
            if ($this->plain($localValue) !== $value) {
                $this->notes[] = "$key takes its value here from a variable, which is not copied. Set it in probe.yaml if it is the same for everyone.";
            }
        } catch (UnexpectedValueException $e) {
            $this->notes[] = "$key holds {$e->getMessage()}, which YAML cannot, and is left out.";
        }
    }

    /**
     * @param  array<int|string, mixed>  $config
     * @return array<string, mixed>
     */
    private function flatten(array $config, string $prefix = ''): array
    {
        $flat = [];
        foreach ($config as $name => $value) {
            $key = $prefix.$name;
            $isSection = is_array($value) && ! $this->template->has($key) && ($value === [] || ! array_is_list($value));
            $flat += $isSection ? $this->flatten($value, "$key.") : [$key => $value];
        }

        return $flat;
    }

    private function plain(mixed $value): mixed
    {
        if (is_array($value)) {
            // A null is an env() or config() with no fallback.
            $items = array_filter(array_map($this->plain(...), $value), static fn (mixed $item): bool => $item !== null);

            return array_filter(array_keys($items), is_string(...)) === [] ? array_values($items) : $items;
        }
        if (is_string($value) && str_starts_with("$value/", "$this->root/")) {
            $value = substr($value, strlen($this->root) + 1) ?: '.';
        }
        if ($value !== null && (! is_scalar($value) || json_encode($value) === false)) {
            throw new UnexpectedValueException('a value of the type '.get_debug_type($value));
        }

        return $value;
    }
}
