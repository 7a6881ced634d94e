<?php

declare(strict_types=1);

namespace Probe\Worker\Prepared\Database;

/** What one real migration left in the database, with the conditions under which that may stand in for another. */
final class Image
{
    /**
     * @param  string  $name  that of its file
     * @param  array<string, array<string, mixed>>  $copies  by connection; empty if the database cannot be copied
     * @param  array<string, array<string, mixed>>  $inputs  what the migration read, by kind and name: see Surroundings
     * @param  string|null  $limit  why it serves one call only, or null if it is kept
     * @param  string  $call  the call that made it
     * @param  string|null  $clock  the clock that a test must have, or null if any will do
     * @param  string|null  $inProcess  something that the migration did inside the process, and that loading the image does not
     * @param  Leftovers|null  $leftovers  what it left in the array caches, and in the app too unless there is $inProcess
     * @param  list<string>  $classes  the migrations that declare a named class, which a test may use
     * @param  list<string>  $code  the source that a recorded test depends on, besides the trace
     * @param  array<string, mixed>|null  $trace  the recorder's, if there was one
     * @param  array<string, string>|null  $effects  as Builder::effects() gives them
     * @param  bool  $hadMarkers  whether markers showed which methods ran
     */
    public function __construct(
        public readonly string $name,
        public readonly array $copies,
        public readonly array $inputs,
        public readonly ?string $limit,
        public readonly string $call,
        public readonly ?string $clock,
        public readonly ?string $inProcess,
        public readonly ?Leftovers $leftovers,
        public readonly array $classes,
        public readonly array $code,
        public readonly ?array $trace,
        public readonly ?array $effects,
        public readonly bool $hadMarkers,
    ) {}

    /** Whether a test that has what the migration left in the process may find rows there which the tables no longer have. */
    public function mayLeaveRows(Request $request): bool
    {
        return ($request->alwaysReal && $this->inProcess !== null) || $this->leftovers?->hasServices();
    }

    /** Why the request must really migrate, though the image is up to date. */
    public function objection(Request $request): ?string
    {
        return match (true) {
            $this->copies === [] => $this->limit,
            $request->alwaysReal && ($this->limit ?? $this->inProcess) !== null => ($this->inProcess ?? strstr((string) $this->limit, Builder::SO, true))
                .Builder::SO.'each test that migrates afresh does so for real: use RefreshDatabase, and commit nothing',
            default => null,
        };
    }
}
