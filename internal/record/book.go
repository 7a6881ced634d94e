// Package record keeps what each test file depended on when it ran, and judges whether that still holds.
//
// It is pure: present values, the time and the branch are given to it. A book holds relative paths and
// hashes only, so it serves any checkout.
package record

import (
	"encoding/json"
	"errors"
	"iter"
	"maps"
	"slices"
	"time"

	"probe/internal/project/tree"
)

// The bounds of a book.
const (
	// A file keeps its newest records, and the newest that each of its last few branches made.
	newestKept   = 4
	branchesKept = 6
	// mostRetired bounds the files that are not tests on the present branch.
	mostRetired = 1000
	mostOutputs = 50
)

// Book is the records of one project. The zero value is empty. One that is shared must not be changed.
type Book struct {
	body
	numbers map[fact]int
}

type body struct {
	Facts []fact `json:"facts"`
	// Files has each test file's records, newest first. Either all are green or there is one.
	Files map[string][]Record `json:"files"`
	// Outputs are files that Probe itself wrote into the project.
	Outputs []string `json:"outputs,omitempty"`
	// Leftovers has the files and folders that tests made and did not remove, each with the value of its File key then.
	Leftovers map[string]string `json:"leftovers,omitempty"`
	// Wasted says, for each test file whose last pass cannot be reused, why not.
	Wasted map[string]string `json:"wasted,omitempty"`
}

// fact is a key and its value.
type fact [2]string

// Record is one run of a test file.
type Record struct {
	// Green means that the file passed whole. Any other record only tells what the file reaches.
	Green bool `json:"green,omitempty"`
	// At is when its run began, or when it was revoked, in Unix milliseconds.
	At     int64  `json:"at"`
	Branch string `json:"branch,omitempty"`
	Inputs Set    `json:"inputs,omitempty"`
	// Backdrop has the links and the variables that might matter to the test unseen. See the type Backdrop.
	Backdrop Set `json:"backdrop,omitempty"`
	// Skipped counts the file's skipped tests. ConditionalSkip, if set, is where one was skipped for a reason that the inputs may not hold.
	Skipped         int    `json:"skipped,omitempty"`
	ConditionalSkip string `json:"conditional_skip,omitempty"`
}

// Intern adds facts to the book, and returns them as a set.
func (b *Book) Intern(facts map[string]string) Set {
	numbers := make([]int, 0, len(facts))
	var fresh []string
	for key, value := range facts {
		if number, known := b.index()[fact{key, value}]; known {
			numbers = append(numbers, number)
		} else {
			fresh = append(fresh, key)
		}
	}
	slices.Sort(fresh)
	for _, key := range fresh {
		numbers = append(numbers, b.number(fact{key, facts[key]}))
	}
	return newSet(numbers)
}

// FactsOf yields the key and value of each fact in the set.
func (b *Book) FactsOf(set Set) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for number := range set.all() {
			if !yield(b.Facts[number][0], b.Facts[number][1]) {
				return
			}
		}
	}
}

func (b *Book) index() map[fact]int {
	if b.numbers == nil {
		b.numbers = make(map[fact]int, len(b.Facts))
		for number, known := range b.Facts {
			b.numbers[known] = number
		}
	}
	return b.numbers
}

func (b *Book) number(f fact) int {
	number, known := b.index()[f]
	if !known {
		number, b.Facts = len(b.Facts), append(b.Facts, f)
		b.numbers[f] = number
	}
	return number
}

// Add makes a record the file's newest. One that is not green revokes the others, and a green one
// whose run began before that is dropped.
func (b *Book) Add(file string, r Record) {
	old := b.Files[file]
	switch {
	case b.Files == nil:
		b.Files = map[string][]Record{}
	case len(old) > 0 && !old[0].Green && r.Green && r.At <= old[0].At:
		b.NoteWasted(file, "another call saw it fail while it ran")
		return
	}
	if !r.Green && r.Inputs == nil && len(old) > 0 {
		r.Inputs = old[0].Inputs
	}
	kept, branches := []Record{r}, []string{r.Branch}
	for _, earlier := range old {
		if !r.Green || !earlier.Green || (slices.Equal(earlier.Inputs, r.Inputs) && slices.Equal(earlier.Backdrop, r.Backdrop)) {
			continue
		}
		if !slices.Contains(branches, earlier.Branch) && len(branches) < branchesKept {
			kept, branches = append(kept, earlier), append(branches, earlier.Branch)
		} else if len(kept) < newestKept {
			kept = append(kept, earlier)
		}
	}
	b.Files[file] = kept
	delete(b.Wasted, file)
}

// NoteWasted says why the file's last pass cannot be reused. The reason completes "because …".
func (b *Book) NoteWasted(file, reason string) {
	if b.Wasted == nil {
		b.Wasted = map[string]string{}
	}
	b.Wasted[file] = reason
}

// NoteOutput marks a file as written by Probe, so that a change to it selects no test.
func (b *Book) NoteOutput(file string) {
	if !slices.Contains(b.Outputs, file) {
		b.Outputs = append(b.Outputs[max(0, len(b.Outputs)+1-mostOutputs):], file)
	}
}

// Merge adds the newest record of each of another book's files, and its notes. A record that is not green counts from now.
func (b *Book) Merge(other *Book, now time.Time) {
	translate := other.translator(b)
	for _, file := range slices.Sorted(maps.Keys(other.Files)) {
		r := other.Files[file][0]
		if r.Inputs, r.Backdrop = translate(r.Inputs), translate(r.Backdrop); !r.Green {
			r.At = now.UnixMilli()
		}
		b.Add(file, r)
	}
	for file, reason := range other.Wasted {
		b.NoteWasted(file, reason)
	}
	if b.Leftovers == nil {
		b.Leftovers = map[string]string{}
	}
	maps.Copy(b.Leftovers, other.Leftovers)
}

// translator turns this book's sets into another's, adding facts to that in this one's order.
func (b *Book) translator(into *Book) func(Set) Set {
	numbers := make([]int, len(b.Facts))
	for number, used := range b.used() {
		if used {
			numbers[number] = into.number(b.Facts[number])
		}
	}
	return func(set Set) Set {
		var translated []int
		for number := range set.all() {
			translated = append(translated, numbers[number])
		}
		return newSet(translated)
	}
}

func (b *Book) used() []bool {
	used := make([]bool, len(b.Facts))
	for _, records := range b.Files {
		for _, r := range records {
			for _, set := range []Set{r.Inputs, r.Backdrop} {
				for number := range set.all() {
					used[number] = true
				}
			}
		}
	}
	return used
}

// Trim drops the oldest files beyond the bound that are no longer tests, the leftovers that are gone,
// and the facts that no record has.
func (b *Book) Trim(isTest, exists func(path string) bool) {
	maps.DeleteFunc(b.Leftovers, func(path, _ string) bool { return !exists(path) })
	maps.DeleteFunc(b.Wasted, func(file, _ string) bool { return !exists(file) })
	retired := slices.DeleteFunc(slices.Sorted(maps.Keys(b.Files)), isTest)
	slices.SortStableFunc(retired, func(x, y string) int { return int(b.Files[y][0].At - b.Files[x][0].At) })
	for _, file := range retired[min(len(retired), mostRetired):] {
		delete(b.Files, file)
	}
	if !slices.Contains(b.used(), false) {
		return
	}
	compact := &Book{body: b.body}
	compact.Facts = nil
	translate := b.translator(compact)
	for _, records := range b.Files {
		for i, r := range records {
			records[i].Inputs, records[i].Backdrop = translate(r.Inputs), translate(r.Backdrop)
		}
	}
	*b = *compact
}

// sealed is the stored form. A changed digit could drop an input and leave valid JSON, hence the sum.
type sealed struct {
	Sum  tree.Hash       `json:"sum"`
	Book json.RawMessage `json:"book"`
}

// MarshalJSON implements json.Marshaler.
func (b Book) MarshalJSON() ([]byte, error) {
	text, err := json.Marshal(b.body)
	if err != nil {
		return nil, err
	}
	return json.Marshal(sealed{tree.HashBytes(text), text})
}

// UnmarshalJSON implements json.Unmarshaler.
func (b *Book) UnmarshalJSON(text []byte) error {
	var stored sealed
	if err := json.Unmarshal(text, &stored); err != nil {
		return err
	}
	if stored.Sum != tree.HashBytes(stored.Book) {
		return errors.New("the records do not match their sum")
	}
	return json.Unmarshal(stored.Book, &b.body)
}
