<?php

declare(strict_types=1);

namespace Probe\Worker\Protocol;

/** Where and as whom a job runs. A slot runs one job at a time, and its folders are its own. */
final readonly class Slot
{
    /** The folder that holds the scratch folder, and what the slot keeps from job to job. */
    public string $folder;

    /** How the path of each file begins that keeps what was worked out from a package's script. All slots, calls and checkouts share those. */
    public string $analyses;

    /**
     * @param  string  $env  the caller's variables, in the form that Environment unpacks
     * @param  int  $openFiles  the caller's soft limit on open files, or 0 if this process has it already
     * @param  string  $otherLimits  the caller's other limits, in the form that Environment reads, or '' if this process has them already
     * @param  string  $hooks  the folder of rewritten sources, which outlives the job
     * @param  string  $scratch  the job's own folder
     * @param  string  $prepared  the folder of the project's stored prepared state
     * @param  string  $build  identifies this PHP source
     * @param  string  $analysesFolder  holds the files that begin with $analyses
     */
    public function __construct(
        public string $env,
        public int $umask,
        public int $openFiles,
        public string $otherLimits,
        public string $hooks,
        public string $scratch,
        public string $prepared,
        public string $build,
        public string $analysesFolder,
    ) {
        $this->folder = dirname($scratch);
        $this->analyses = "$analysesFolder/".substr($build, 0, 12).'-'.PHP_VERSION_ID;
    }

    /** A copy that may be written to a file. The variables can hold secrets. */
    public function withoutVariables(): self
    {
        return new self('', $this->umask, $this->openFiles, $this->otherLimits, $this->hooks, $this->scratch, $this->prepared, $this->build, $this->analysesFolder);
    }
}
