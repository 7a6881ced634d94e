// Package observed turns what the recorder saw a process use, in this machine's paths, into a
// task.Observed: the process's inputs, under keys that hold in any checkout.
//
// A value in an observation is the one that the process saw. A file that may have changed while the process
// ran gets no value, and is named as moved or unsettled.
package observed

import (
	"maps"
	"slices"
	"time"

	"probe/internal/project"
	"probe/internal/protocol/task"
	"probe/internal/record/input"
	"probe/internal/runner/executor/event"
	"probe/internal/runner/executor/fork"
	"probe/internal/runner/executor/spelling"
)

// Reader makes one slot's observations. It keeps what it has learned of each file while that is unchanged.
type Reader struct {
	project project.Project
	disk    *input.Disk
	sources map[string]source
	// expectations caches the searches of expectsLines.
	expectations map[string]expectation
}

// NewReader returns one that knows no file yet.
func NewReader(p project.Project) *Reader {
	return &Reader{project: p, disk: input.NewDisk(p), sources: map[string]source{}, expectations: map[string]expectation{}}
}

// Disk gives the present values of files.
func (r *Reader) Disk() *input.Disk { return r.disk }

// Observation is what is known of one process's inputs.
type Observation struct {
	// Inputs is nil if the recorder did not see the process through.
	Inputs *task.Observed
	// Doubted means that the recorder may have changed what the process did.
	Doubted bool
	// Scripts are those that the process loaded, by their paths on this machine.
	Scripts []string
	// ClassNames has, for each of the project's own sources that it used, the names in that.
	ClassNames []spelling.Names
	// SeesLines means that code of the project's in it may learn the line on which other code stands.
	SeesLines bool
}

// Read makes the observation of a process that has ended or parked. vendor is relative to the project.
func (r *Reader) Read(t *fork.Transcript, places Places, vendor string) Observation {
	return r.ReadFork(t, places, vendor, false)
}

// ReadFork is Read for a process that may have run code which its fork server loaded. serverSeesLines is that server's SeesLines.
func (r *Reader) ReadFork(t *fork.Transcript, places Places, vendor string, serverSeesLines bool) Observation {
	recorded, _ := fork.Last[event.Observed](t)
	raw := recorded.Inputs
	if raw == nil {
		return Observation{}
	}
	b := builder{
		reader: r, raw: raw, places: places, vendor: vendor, began: t.Began, ranTests: t.Planned, also: map[input.Key]bool{},
		observation: &task.Observed{
			Facts: make(map[input.Key]string, len(raw.Paths)), Entries: map[string][]string{},
			Booted: raw.Booted, Outputs: raw.Outputs, Digest: raw.Digest, Difference: raw.Difference, Way: raw.Way, Tables: raw.Tables,
		},
	}
	b.addPaths()
	b.addTranslations()
	b.addEnvironment()
	b.addDotenv()
	own, classNames, followed := b.addSources()
	if !followed {
		return Observation{}
	}
	seesLines := b.narrowToBodies(own, serverSeesLines || (b.ranTests && b.expectsLines()))
	b.observation.ExtraKeys = slices.SortedFunc(maps.Keys(b.also), input.Compare)
	b.addCalls()
	b.addBlindSpots()
	return Observation{Inputs: b.observation, Doubted: raw.Doubted, Scripts: raw.Included, ClassNames: classNames, SeesLines: seesLines}
}

// builder makes one observation.
type builder struct {
	reader *Reader
	raw    *event.Inputs
	places Places
	vendor string
	began  time.Time
	// ranTests is false for a fork server and for a boot job.
	ranTests bool

	observation *task.Observed
	// also gathers the observation's Also, each key once.
	also map[input.Key]bool
}

func (b builder) addEnvironment() {
	for name, value := range b.raw.PHP {
		b.observation.Facts[input.PHP.Of(name)] = value
	}
	for _, name := range b.raw.Variables {
		b.also[input.Variable.Of(name)] = true
	}
}

func (b builder) addDotenv() {
	if b.raw.Dotenv == nil {
		return
	}
	dotenv := *b.raw.Dotenv
	dotenv.BootOnly, dotenv.Steps = b.raw.BootOnlyVariables, map[string][]string{}
	for file, variables := range b.raw.Dotenv.Steps {
		dotenv.Steps[b.places.Name(file)] = variables
	}
	b.observation.Dotenv = &dotenv
}

// addBlindSpots adds keys that stand for many inputs, where the recorder cannot tell which were used.
func (b builder) addBlindSpots() {
	if b.raw.Blind != "" {
		b.observation.ExtraKeys = append(b.observation.ExtraKeys, input.Everything(b.raw.Blind)...)
	}
	if b.raw.ReadsAll != "" {
		b.observation.ExtraKeys = append(b.observation.ExtraKeys, input.Because(input.Config.Of("*"), b.raw.ReadsAll+" reads the whole configuration"))
	}
	if b.raw.ClassMap {
		b.observation.ExtraKeys = append(b.observation.ExtraKeys, input.ClassMap.Key())
	}
}
