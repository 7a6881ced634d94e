<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

/** The line of JSON before a stored image. It tells the coordinator how to carry the image to another CI job, and a fork whether it is likely to migrate. */
final class Label
{
    /** The files that set an app up, and the calls by which they could put a secret from a file or a program into its config. */
    private const SETS_UP = '#/config/|/bootstrap/|Provider\.php$#';

    private const READS_UNSEEN = '/(?<![\w$>])(file_get_contents|fopen|file|parse_ini_file|(shell_)?exec|File::(get|json))\s*\(/';

    public static function of(Image $image): string
    {
        return (string) json_encode([
            'portable' => self::isPortable($image),
            'call' => $image->call,
            // An image for one call is made again in any case, and markers can help only if it had none.
            'outlook' => $image->limit === null ? 'kept' : ($image->hadMarkers ? 'limited' : 'unmarked'),
            'files' => (object) $image->inputs['files'],
            'packages' => (object) $image->inputs['packages'],
            'variables' => array_map(strval(...), array_keys($image->inputs['globals'])),
        ]);
    }

    /** @param int $madeAt when the image was written, as a Unix time */
    public static function expectsMigration(string $label, int $madeAt): bool
    {
        $fields = json_decode($label, true);
        $outlook = $fields['outlook'] ?? 'kept';
        foreach ($outlook === 'kept' ? $fields['files'] ?? [] : [] as $file => $hash) {
            if (is_file($file) && filectime($file) >= $madeAt && @hash_file('xxh128', $file) !== $hash) {
                return true;
            }
        }

        return $outlook === 'unmarked';
    }

    /** The coordinator has checked the content of the packages' files, and put their new ctimes in the label. */
    public static function apply(string $label, Image $image): Image
    {
        $stamps = json_decode($label, true)['packages'] ?? [];
        $fields = get_object_vars($image);
        $fields['inputs']['packages'] = array_replace($image->inputs['packages'], $stamps);

        return new Image(...$fields);
    }

    /** A copy on a database server stays there. And the key of a carried image must cover every source of a secret. */
    private static function isPortable(Image $image): bool
    {
        $onServer = array_filter($image->copies, static fn (array $copy): bool => ! isset($copy['sql'], $copy['pragmas']));
        if ($image->limit !== null || $image->copies === [] || $onServer !== []) {
            return false;
        }
        $setUp = preg_grep(self::SETS_UP, array_keys($image->inputs['files'])) ?: [];

        return preg_grep(self::READS_UNSEEN, array_map(Sources::withoutComments(...), $setUp)) === [];
    }
}
