<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

use PHPUnit\Framework\TestCase;
use Probe\Worker\Prepared\State;
use Probe\Worker\Protocol\Slot;

/** Finds and saves images. A new one is left in the scratch folder, and the runner moves it to the project's state as the fork ends. */
final class Store
{
    private const SUM_LENGTH = 32;

    /** @var array<string, Image|null> by name */
    private array $images = [];

    public function __construct(private readonly State $state) {}

    /** Whether the newest image will be made again, and markers could make a better one. It is only a guess, made before the app boots, and null if there is no image. */
    public static function expectsMigration(Slot $slot): ?bool
    {
        $names = preg_grep('/^database-v/', is_dir($slot->prepared) ? scandir($slot->prepared) ?: [] : []) ?: [];
        $files = array_map(static fn (string $name): string => "$slot->prepared/$name", $names);
        $times = array_combine($files, array_map(static fn (string $file): int => (int) @filemtime($file), $files));
        arsort($times);
        $newest = $times === [] ? false : @fopen(key($times), 'r');

        return $newest === false ? null : Label::expectsMigration(substr((string) fgets($newest), self::SUM_LENGTH), (int) current($times));
    }

    /** The image that is up to date for this call, this slot and this test. If there is none, it tells $now which name the next should take. */
    public function find(Surroundings $now): ?Image
    {
        $differs = null;
        foreach ($now->names() as $name) {
            $image = $this->images[$name] ??= $this->read($name);
            if ($image === null || ! $this->serves($image, $now)) {
                continue;
            }
            $values = $now->values($image->inputs);
            if ($image->inputs === $values) {
                return $image;
            }
            if ($image->call === $now->call && $now->call !== '') {
                $differs ??= self::difference($image->inputs, $values);
            }
        }
        if ($differs !== null) {
            $now->isSecond = true;
            $this->state->refuse('database', "the migrations may read $differs, which differs between tests".Builder::SO.'each of those migrates: give it one value');
        }

        return null;
    }

    public function save(Image $image): null
    {
        $this->images[$image->name] = $image;
        $isOfUse = $image->limit === null || $image->call !== '';
        if ($isOfUse && @file_put_contents("{$this->state->slot->scratch}/$image->name", self::seal(Label::of($image)."\n".serialize($image))) !== false) {
            $paths = $image->inputs['files'] + $image->inputs['packages'] + $image->inputs['folders'] + $image->inputs['trees'];
            $this->state->channel->image($image->name, array_keys($paths));
        }

        return null;
    }

    /**
     * Whether this is the first test to migrate on this slot in this call, as one is in each of ParaTest's workers.
     * It stays the first if it is run again, so a second try cannot pass for want of what the migration left.
     */
    public function isFirstToMigrate(Request $request): bool
    {
        $call = $this->state->setup->call ?? '';
        $test = $request->testCase instanceof TestCase ? $request->testCase->toString() : '';
        $first = new FirstInCall("{$this->state->slot->folder}/first-to-migrate", $call, $test);
        $isFirst = $call === '' ? null : $first->isMine();
        if ($isFirst !== null) {
            return $isFirst;
        }
        $first->claim();

        return true;
    }

    /**
     * @param  array<string, array<string, mixed>>  $was
     * @param  array<string, array<string, mixed>>  $is
     * @return string|null a setting or a variable that differs
     */
    private static function difference(array $was, array $is): ?string
    {
        return array_key_first(array_diff_assoc($was['config'], $is['config']) + array_diff_assoc($was['globals'], $is['globals']));
    }

    private function serves(Image $image, Surroundings $now): bool
    {
        return ($image->limit === null || $image->call === $now->call)
            && ($image->clock === null || $image->clock === $now->clock)
            && Timestamps::areOfToday(array_merge(...array_column($image->copies, 'timestamps')))
            && ($this->state->recorder?->canReplay($image->trace) ?? true);
    }

    private function read(string $name): ?Image
    {
        $file = "{$this->state->slot->prepared}/$name";
        $stored = is_file($file) ? (string) @file_get_contents($file) : '';
        $text = substr($stored, self::SUM_LENGTH);
        // A damaged image counts as none, and the next migration replaces it.
        if (! str_starts_with($stored, hash('xxh128', $text))) {
            return null;
        }
        [$label, $serialized] = explode("\n", $text, 2) + [1 => ''];
        $image = @unserialize($serialized, ['allowed_classes' => [Image::class, Leftovers::class]]);

        return $image instanceof Image ? Label::apply($label, $image) : null;
    }

    /** Puts a checksum in front, since a changed byte in a row would still unserialize. */
    private static function seal(string $text): string
    {
        return hash('xxh128', $text).$text;
    }
}
