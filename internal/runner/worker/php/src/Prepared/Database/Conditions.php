<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

/** Finds where code lets the clock or chance decide what it does. A branch that was not taken leaves no other sign. */
final class Conditions
{
    /** Calls that read the clock or draw a number. One that converts a variable's date does neither. */
    private const CLOCK_OR_CHANCE = '/(?<![\w$])(now|today|tomorrow|yesterday|(mt_|array_)?rand|random(_int)?|is(Past|Future|Today|Current\w+))\s*\('
        .'|(?<![\w$>:])(time|date|gmdate|idate|getdate|microtime|hrtime|mktime|strtotime|date_create\w*)\s*\([^$()]*\)'
        .'|\bnew\s+[\w\\\\]*(Carbon|DateTime)\w*+(?!\s*\(\s*\$)|REQUEST_TIME/i';

    /** What is in the parentheses of a control structure or a conditional method, and what comes before `?`, `&&` or `||`. */
    private const CONDITION = '/\b(?:(?:else)?if|while|for|switch|match)\s*(\((?:[^()]++|(?1))*+\))|(?:->|::)(?:when|unless)\s*\([^,;]*'
        .'|(?<=[;{}])[^;{}]*(?:\s\?[\s:]|&&|\|\|)/i';

    private const ASSIGNMENT = '/(\$(?:this->)?\w+)\s*(?:\?\?)?=(?![=>])([^;{]*)/';

    private const FUNCTION = '/\bfunction\s+(\w+)\s*\([^{;]*(\{(?:[^{}]++|(?2))*+\})/i';

    public function __construct(private readonly Sources $sources) {}

    /**
     * @param  list<string>  $files
     * @return string|null the "path:line" of a condition that has such a call, or a variable or function that leads to one
     */
    public function find(array $files): ?string
    {
        $functions = [];
        foreach ($this->sources->withWhatTheyName($files) as $file) {
            $functions = [...$functions, ...$this->namesLeadingThere(self::FUNCTION, $this->sources->code($file), [])];
        }
        $calls = array_map(static fn (string $name): string => "\b$name\s*\(", array_values(array_diff($functions, ['up', 'down', 'run'])));
        foreach ($files as $file) {
            $code = $this->sources->code($file);
            $variables = array_map(static fn (string $name): string => preg_quote($name, '/').'\b', $this->namesLeadingThere(self::ASSIGNMENT, $code, $calls));
            preg_match_all(self::CONDITION, $code, $conditions, PREG_OFFSET_CAPTURE);
            foreach ($conditions[0] as [$condition, $offset]) {
                if ($this->leadsThere($condition, [...$calls, ...$variables])) {
                    return $this->sources->paths->shorten($file).':'.(substr_count($code, "\n", 0, $offset + strlen($condition)) + 1);
                }
            }
        }

        return null;
    }

    /**
     * @param  string  $definition  a pattern that captures a name, and the code that it stands for
     * @param  list<string>  $indirect
     * @return list<string>
     */
    private function namesLeadingThere(string $definition, string $code, array $indirect): array
    {
        preg_match_all($definition, $code, $definitions, PREG_SET_ORDER);

        return array_column(array_filter($definitions, fn (array $found): bool => $this->leadsThere($found[2], $indirect)), 1);
    }

    /** @param list<string> $indirect patterns for what is known to lead to such a call */
    private function leadsThere(string $code, array $indirect): bool
    {
        return preg_match(self::CLOCK_OR_CHANCE, $code) || ($indirect !== [] && preg_match('/'.implode('|', $indirect).'/', $code));
    }
}
