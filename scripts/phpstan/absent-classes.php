<?php

// Declares, for PHPStan, what the worker uses of packages that the example shop does not have. It is never run.

declare(strict_types=1);

// PHPUnit 9.
namespace PHPUnit\Framework {
    interface TestListener {}

    final class Warning extends \RuntimeException {}
}

namespace PHPUnit\Util {
    abstract class FileLoader
    {
        public static function checkAndLoad(string $filename): string
        {
            return $filename;
        }
    }
}

namespace Pest\Contracts {
    interface HasPrintableTestCaseName
    {
        public static function getPrintableTestCaseName(): string;

        public function getPrintableTestCaseMethodName(): string;

        /** Each class with this interface has it from PHPUnit's TestCase. */
        public function dataSetAsString(): string;
    }
}

namespace Pest\Plugins {
    abstract class Environment
    {
        public const CI = 'ci';

        public static function name(): string
        {
            return self::CI;
        }
    }
}

namespace Livewire\Compiler {
    abstract class CacheManager
    {
        abstract public function getClassPath(string $sourcePath): string;
    }
}
