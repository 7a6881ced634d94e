<?php

declare(strict_types=1);

namespace Probe\Worker\Process;

use Probe\Worker\Laravel\Manifests;
use Probe\Worker\Protocol\Slot;

/** Picks out the files that a package may have compiled, and keeps for as long as their sources' mtimes allow. The runner checks those that are no source. */
final class CompiledScripts
{
    /** Laravel's manifests and facades, which do not go by mtimes. */
    private const LARAVELS_OWN = '#^(bootstrap/cache/(packages|services)\.php|storage/framework/cache/facade-\w+\.php)$#';

    /** Of a path within the slot's folder. Blade's and Livewire's own files go by content. */
    private const SLOTS_CACHE = '#^(tmp/|framework/|views/(?!(test_\d+/)?([0-9a-f]{32,}(\.blade)?\.php$|livewire/)))#';

    /**
     * @param  array<string>  $scripts  without those of packages
     * @param  list<string>  $data  the files that were read, as far as that is known. Only the slot's own count, since an app may delete data that looks old
     * @return list<string>
     */
    public static function among(array $scripts, array $data, string $root, Slot $slot): array
    {
        $scripts = array_diff($scripts, Manifests::renamed($root));
        $inProject = self::within("$root/", $scripts);
        $inSlot = self::within((realpath($slot->folder) ?: $slot->folder).'/', [...$scripts, ...$data]);

        return array_keys((preg_grep(self::LARAVELS_OWN, $inProject, PREG_GREP_INVERT) ?: []) + (preg_grep(self::SLOTS_CACHE, $inSlot) ?: []));
    }

    /**
     * @param  array<string>  $scripts
     * @return array<string, string> the rest of the path of each script that starts with the prefix
     */
    private static function within(string $prefix, array $scripts): array
    {
        $rests = [];
        foreach ($scripts as $script) {
            if (str_starts_with($script, $prefix)) {
                $rests[$script] = substr($script, strlen($prefix));
            }
        }

        return $rests;
    }
}
