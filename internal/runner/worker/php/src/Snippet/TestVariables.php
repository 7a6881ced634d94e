<?php

declare(strict_types=1);

namespace Probe\Worker\Snippet;

use DOMDocument;
use DOMElement;
use DOMXPath;
use Probe\Worker\Process\Environment;

/** Sets the variables of PHPUnit's configuration. As there, an exported variable beats an <env> that is not forced. */
final class TestVariables
{
    public static function apply(string $configuration): void
    {
        $document = new DOMDocument;
        if (! @$document->loadXML((string) file_get_contents($configuration))) {
            throw new Refusal('runner_config', "$configuration is not valid XML. Fix it, since `database: test` takes the tests' variables from it.");
        }
        foreach ((new DOMXPath($document))->query('/*/php/env|/*/php/server') ?: [] as $variable) {
            if (! $variable instanceof DOMElement) {
                continue;
            }
            $name = $variable->getAttribute('name');
            if ($variable->localName === 'server' || strtolower($variable->getAttribute('force')) === 'true' || getenv($name) === false) {
                Environment::set($name, $variable->getAttribute('value'));
            }
        }
    }
}
