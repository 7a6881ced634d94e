package executor

import (
	"bytes"
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"probe/internal/project/tree"
	"probe/internal/protocol/task"
	"probe/internal/record/input"
)

// How much of a path a fork took in, as the PHP side writes it.
const (
	levelNone   = '0'
	levelFound  = '1'
	levelLoaded = '2'
	levelRead   = '3'
)

var qualifiedName = regexp.MustCompile(`\w+(\\\w+)+`)

// rawTrail is the recorder's account of a fork, in this machine's paths.
type rawTrail struct {
	// Paths has, for each, the first letter of its kind, its level in the open and behind a boot's
	// outputs, and its hash if the fork went on to change it.
	Paths    map[string]string `json:"paths"`
	Listings map[string]struct {
		Hash    string   `json:"hash"`
		Entries []string `json:"entries"`
		Behind  bool     `json:"behind"`
	} `json:"listings"`
	Changed   []string `json:"changed"`
	Created   []string `json:"created"`
	Included  []string `json:"included"`
	Variables []string `json:"variables"`
	// VariablesBehind has those that a config or routes file read.
	VariablesBehind []string          `json:"variables_behind"`
	PHP             map[string]string `json:"php"`
	Blind           string            `json:"blind"`
	ClassMap        bool              `json:"class_map"`
	Doubted         bool              `json:"doubted"`

	Booted     bool              `json:"booted"`
	Digest     *task.Digest      `json:"digest"`
	Difference string            `json:"difference"`
	Way        string            `json:"way"`
	ReadsAll   string            `json:"reads_all"`
	Providers  []string          `json:"providers"`
	Outputs    map[string]string `json:"outputs"`
	Commands   []struct {
		Line, Folder string
		Steered      bool
		Caller       rawCaller
	} `json:"commands"`
	// Unseen has each use of an extension that opens files, and each search that could not be tapped.
	Unseen []struct {
		Reach, Name string
		Caller      rawCaller
	} `json:"unseen"`
	Skips struct {
		Seen        int
		Conditional *rawCaller
	} `json:"skips"`
}

// rawCaller is where a call came from. Step is the config or routes file that it served, if it served only that.
type rawCaller struct {
	File, Step string
	Line       int
}

// examined is what a slot knows of a source file while its value holds.
type examined struct {
	value string
	input.Sight
	// names has the qualified names in the project's own source.
	names []string
}

// tracing turns one raw trail into facts.
type tracing struct {
	*Slot
	*rawTrail
	places places
	vendor string
	began  time.Time
	// isTest is false for a primer and for a boot job.
	isTest bool
	trail  *task.Trail
	also   map[string]bool
}

// trailOf returns the fork's trail, or nil if the recorder did not see it through.
func (j job) trailOf(t *transcript, setup task.Setup) *task.Trail {
	raw := t.raw
	if raw == nil {
		return nil
	}
	tr := &tracing{Slot: j.Slot, rawTrail: raw, places: j.places, vendor: setup.Vendor, began: t.began, isTest: t.planned, also: map[string]bool{}, trail: &task.Trail{
		Facts: make(map[string]string, len(raw.Paths)), Booted: raw.Booted, Outputs: raw.Outputs, Digest: raw.Digest, Difference: raw.Difference, Way: raw.Way,
		Entries: map[string][]string{},
	}}
	if t.exit.FromPrimer {
		tr.trail.Shared = j.priming.shared
	}
	for path, seen := range raw.Paths {
		tr.addPath(path, seen)
	}
	for path, listing := range raw.Listings {
		tr.add(input.Listing, path, input.Short(listing.Hash), listing.Behind)
		if tr.places.inProject(path+"/") && !tr.places.inPackage(path) {
			tr.trail.Entries[tr.places.name(path)] = listing.Entries
		}
	}
	for _, path := range raw.Changed {
		if tr.places.inProject(path) {
			tr.add(input.Wrote, path, "", false)
		}
	}
	for _, path := range raw.Created {
		tr.add(input.Wrote, path, input.Created, false)
	}
	for name, value := range raw.PHP {
		tr.trail.Facts[input.PHP+name] = value
	}
	for _, name := range raw.Variables {
		tr.also[input.Variable+name] = true
	}
	if !tr.examineSources() {
		return nil
	}
	tr.trail.Also = slices.Sorted(maps.Keys(tr.also))
	tr.addCalls()
	tr.trail.SkipsSeen = raw.Skips.Seen
	if raw.Skips.Conditional != nil {
		tr.trail.ConditionalSkip, _ = tr.place(*raw.Skips.Conditional)
	}
	if raw.Blind != "" {
		tr.trail.Also = append(tr.trail.Also, input.Everything(raw.Blind)...)
	}
	if raw.ReadsAll != "" {
		tr.trail.Also = append(tr.trail.Also, input.Why+input.Config+"* "+raw.ReadsAll+" reads the whole configuration")
	}
	if raw.ClassMap {
		tr.trail.Also = append(tr.trail.Also, input.ClassMap)
	}
	return tr.trail
}

// addCalls adds the calls that the recorder cannot follow.
func (tr *tracing) addCalls() {
	for _, started := range tr.Commands {
		at, step := tr.place(started.Caller)
		line := strings.ReplaceAll(started.Line, tr.project.Root, task.RootMark)
		tr.trail.Commands = append(tr.trail.Commands, task.Command{Line: line, Folder: tr.places.name(started.Folder), Steered: started.Steered, At: at, Step: step})
	}
	for _, use := range tr.Unseen {
		at, step := tr.place(use.Caller)
		key := cmp.Or(map[string]string{"names": input.Names, "assets": input.Assets, "variables": input.AllVariables}[use.Reach], input.Tree)
		tr.trail.AddAlso(step, key, input.Why+key+" "+at+" uses "+use.Name)
	}
}

// place gives a caller's file and line, and the key of its step if it has one.
func (tr *tracing) place(caller rawCaller) (at, step string) {
	if caller.Step != "" {
		step = input.File + tr.places.name(caller.Step)
	}
	if !tr.places.inProject(caller.File) && !tr.places.inPackage(caller.File) {
		// A compiled view has another path in each slot.
		return "a view or a script outside the project", step
	}
	return tr.places.name(caller.File) + ":" + strconv.Itoa(caller.Line), step
}

func (tr *tracing) add(kind, path, value string, behind bool) {
	for _, name := range tr.places.names(path) {
		if tr.trail.Facts[kind+name] = value; behind {
			tr.trail.Behind = append(tr.trail.Behind, kind+name)
		}
	}
}

func (tr *tracing) addPath(path, seen string) {
	if len(seen) < len("f00") {
		tr.trail.Unsettled = tr.places.name(path)
		return
	}
	kind, open, behind, value := seen[0], seen[1], seen[2], seen[3:]
	if open == levelLoaded && slices.Contains(tr.Providers, path) {
		open, behind = levelNone, levelLoaded
	}
	if kind != 'f' || max(open, behind) == levelFound {
		tr.add(input.Exists, path, map[byte]string{'f': input.Present, 'd': input.Folder, 'a': input.Absent, 's': input.Special}[kind], open == levelNone)
		return
	}
	if value != "" {
		value = input.Short(value) + strings.TrimLeft(value, "0123456789abcdef")
	} else {
		var signature tree.Signature
		value, signature = tr.disk.File(tr.places.name(path), tr.vendor)
		if signature == (tree.Signature{}) || !signature.Predates(tr.began) {
			// Temporary files are made and removed without the recorder's knowledge.
			if tr.places.inProject(path) && tr.isTest && (filepath.Ext(path) != ".php" || input.IsManifest(tr.places.name(path))) {
				tr.trail.Moved = append(tr.trail.Moved, tr.places.name(path))
			} else if !tr.places.isTemporary(path) {
				tr.trail.Unsettled = tr.places.name(path)
			}
			return
		}
	}
	tr.add(input.File, path, value, open < levelLoaded)
	if open == levelFound {
		tr.add(input.Exists, path, input.Present, false)
	}
}

// examineSources adds the variables that the fork's code may read unseen. It reports whether the recorder kept its place.
func (tr *tracing) examineSources() bool {
	sources := tr.Included
	for path, seen := range tr.Paths {
		if strings.HasSuffix(path, ".blade.php") && seen[1] == levelRead {
			sources = append(sources, path)
		}
	}
	var source bytes.Buffer
	for _, path := range sources {
		value, recorded := tr.trail.Facts[input.File+tr.places.name(path)]
		if !recorded {
			continue
		}
		known := tr.examined[path]
		if known.value != value {
			if tree.ReadFile(path, &source) != nil {
				continue
			}
			own := !tr.places.inPackage(path)
			if known = (examined{value: value, Sight: input.Examine(tr.places.name(path), source.Bytes(), own)}); own {
				known.names = qualifiedName.FindAllString(source.String(), -1)
			}
			tr.examined[path] = known
		}
		if known.ReplacesFiles {
			return false
		}
		tr.Doubted = tr.Doubted || (tr.trail.Shared != nil && slices.ContainsFunc(known.names, tr.priming.hidesMisspelling))
		keys := known.Keys
		if seen := tr.Paths[path]; len(keys) > 0 && seen != "" && seen[1] < levelLoaded {
			tr.trail.AddAlso(input.File+tr.places.name(path), keys...)
			continue
		}
		for _, key := range keys {
			tr.also[key] = true
		}
	}
	return true
}
