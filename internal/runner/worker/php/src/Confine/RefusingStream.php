<?php

declare(strict_types=1);

namespace Probe\Worker\Confine;

/** Stands in for PHP's network wrappers, so that file_get_contents('https://…') is refused by name. */
final class RefusingStream
{
    private const SCHEMES = ['http', 'https', 'ftp', 'ftps'];

    /** @var resource|null set by PHP */
    public mixed $context = null;

    private static ?string $reason = null;

    /** Null puts PHP's own wrappers back. */
    public static function refuse(?string $reason): void
    {
        foreach (array_intersect(self::SCHEMES, stream_get_wrappers()) as $scheme) {
            if ($reason !== null) {
                stream_wrapper_unregister($scheme);
                stream_wrapper_register($scheme, self::class, STREAM_IS_URL);
            } elseif (self::$reason !== null) {
                stream_wrapper_restore($scheme);
            }
        }
        self::$reason = $reason;
    }

    public function stream_open(string $url): never
    {
        throw Network::refusal($url, (string) self::$reason);
    }

    public function url_stat(): false
    {
        return false;
    }
}
