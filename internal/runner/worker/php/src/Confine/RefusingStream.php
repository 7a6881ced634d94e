<?php

declare(strict_types=1);

namespace Probe\Worker\Confine;

use Closure;
use LogicException;

/** Stands in for PHP's network wrappers, so that file_get_contents('https://…') is refused by name. */
final class RefusingStream
{
    private const SCHEMES = ['http', 'https', 'ftp', 'ftps'];

    /** @var resource|null set by PHP */
    public mixed $context = null;

    /** @var (Closure(Attempt): never)|null */
    private static ?Closure $refuse = null;

    /**
     * @param  (Closure(Attempt): never)|null  $refuse  null puts PHP's own wrappers back
     * @return (Closure(Attempt): never)|null the one that it replaces
     */
    public static function refuseWith(?Closure $refuse): ?Closure
    {
        // A wrapper that is local is the project's own fake.
        $schemes = array_filter(array_intersect(self::SCHEMES, stream_get_wrappers()), static fn (string $scheme): bool => ! stream_is_local("$scheme://"));
        foreach ($schemes as $scheme) {
            if ($refuse !== null) {
                stream_wrapper_unregister($scheme);
                stream_wrapper_register($scheme, self::class, STREAM_IS_URL);
            } elseif (self::$refuse !== null) {
                @stream_wrapper_restore($scheme);
            }
        }
        [$replaced, self::$refuse] = [self::$refuse, $refuse];

        return $replaced;
    }

    public function stream_open(string $url): never
    {
        $refuse = self::$refuse ?? throw new LogicException('this wrapper is in place only while requests are refused');
        $refuse(Attempt::request('GET', $url));
    }

    public function url_stat(): false
    {
        return false;
    }
}
