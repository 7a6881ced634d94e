<?php

declare(strict_types=1);

namespace Probe\Settings;

use Probe\ProbeException;

/**
 * configs/probe.yaml, which lists every setting with its default and its variable.
 *
 * @internal
 */
final readonly class Template
{
    private const HEADER = <<<'YAML'
        # Probe's settings. A line that is commented out shows the default.
        # Flags beat variables, and variables beat this file. Variables are not read from .env.
        YAML;

    /** @var list<string> */
    private array $lines;

    /** @var array<string, array{line: int, default: string}> by dotted key */
    private array $settings;

    public function __construct(string $yaml)
    {
        // The first paragraph is about the template itself.
        $this->lines = explode("\n", (string) preg_replace('/\A(#.*\n)+\n/', '', $yaml));
        $settings = [];
        $section = '';
        foreach ($this->lines as $number => $line) {
            if (self::opensSection($line)) {
                $section = rtrim($line, ':').'.';
            } elseif (preg_match('/^(  )?(\w+): (.+)$/', $line, $match) === 1) {
                $settings[($match[1] === '' ? '' : $section).$match[2]] = ['line' => $number, 'default' => $match[3]];
            }
        }
        $this->settings = $settings;
    }

    public static function bundled(): self
    {
        return new self(@file_get_contents(__DIR__.'/../../configs/probe.yaml') ?: throw new ProbeException('configs/probe.yaml is missing. Reinstall probe/probe.'));
    }

    public function has(string $key): bool
    {
        return isset($this->settings[$key]);
    }

    public function mentions(string $variable): bool
    {
        return str_starts_with($variable, 'PROBE_') && preg_grep('/\b'.preg_quote($variable, '/').'\b/', $this->lines) !== [];
    }

    public function isDefault(string $key, mixed $value): bool
    {
        $default = $this->settings[$key]['default'];

        return $default === $value || $default === self::encode($value) || $default === '{}' && $value === [];
    }

    /**
     * Settings that are not given are commented out, so that they follow the defaults of later versions.
     *
     * @param  array<string, mixed>  $values  by dotted key
     */
    public function render(array $values): string
    {
        $lines = array_map(
            static fn (string $line): string => self::opensSection($line) ? $line : (string) preg_replace('/^( {0,2})(?= *[^#\s])/', '$1# ', $line),
            $this->lines,
        );
        foreach ($values as $key => $value) {
            $number = $this->settings[$key]['line'];
            $lines[$number] = strstr($this->lines[$number], ':', true).': '.self::encode($value);
        }

        return self::HEADER."\n\n".implode("\n", $lines);
    }

    private static function opensSection(string $line): bool
    {
        return preg_match('/^\w+:$/', $line) === 1;
    }

    /** JSON is YAML. */
    private static function encode(mixed $value): string
    {
        return json_encode($value, JSON_UNESCAPED_SLASHES | JSON_UNESCAPED_UNICODE | JSON_THROW_ON_ERROR);
    }
}
