package record

import (
	"maps"
	"slices"
	"strings"

	"probe/internal/record/input"
)

// Unread stands, in a record's backdrop, for the value of a variable that the test cannot have read.
const Unread = "unread"

// Backdrop is the present state of what a test can depend on without the recorder's knowledge.
type Backdrop struct {
	// Facts has each symbolic link, and each variable that is set and not incidental.
	Facts map[string]string
	// Reachable returns those of the variables that a test with this input may have read.
	Reachable func(key string, variables []string) []string
}

// drift is how a recorded backdrop differs from the present one. Most records share one.
type drift struct {
	changes []input.Change
	// variables names those among the changes.
	variables []string
	// reachable caches Reachable's answers, by the number of the fact.
	reachable map[int][]string
}

func (j *Judge) driftOf(recorded Set) *drift {
	if known := j.drifts[string(recorded)]; known != nil {
		return known
	}
	d, added := &drift{reachable: map[int][]string{}}, maps.Clone(j.backdrop.Facts)
	for number := range recorded.all() {
		key, was := j.book.Facts[number][0], j.book.Facts[number][1]
		delete(added, key)
		if was == Unread && !j.countsForAll(key) {
			continue
		}
		if is := j.backdrop.Facts[key]; is != was {
			d.changes = append(d.changes, input.Change{Key: key, Was: was, Is: is})
		}
	}
	for key, is := range added {
		d.changes = append(d.changes, input.Change{Key: key, Is: is})
	}
	for _, change := range d.changes {
		if name, isVariable := strings.CutPrefix(change.Key, input.Variable); isVariable {
			d.variables = append(d.variables, name)
		}
	}
	j.drifts[string(recorded)] = d
	return d
}

// countsForAll reports whether the settings now make the variable count for every test. Nothing else can
// make an unread one count while the record's inputs hold.
func (j *Judge) countsForAll(key string) bool {
	_, name := input.Split(key)
	return len(j.backdrop.Reachable(input.Runner, []string{name})) > 0
}

// backdropChanges lists the changes that count for the record: each of a link, since PHP follows
// links unseen, and each of a variable that the test may have read.
func (j *Judge) backdropChanges(r Record) []input.Change {
	d := j.driftOf(r.Backdrop)
	if len(d.variables) == 0 {
		return d.changes
	}
	read := map[string]bool{}
	for number := range r.Inputs.all() {
		names, known := d.reachable[number]
		if !known {
			names = j.backdrop.Reachable(j.book.Facts[number][0], d.variables)
			d.reachable[number] = names
		}
		for _, name := range names {
			read[name] = true
		}
		if len(read) == len(d.variables) {
			break
		}
	}
	return slices.DeleteFunc(slices.Clone(d.changes), func(change input.Change) bool {
		kind, name := input.Split(change.Key)
		return kind == input.Variable && !read[name]
	})
}
