package suite

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"probe/internal/project/store"
	"probe/internal/project/tree"
	"probe/internal/protocol/task"
	"probe/internal/record"
	"probe/internal/record/input"
)

const bookVersion = 1

// bookCache holds the stored book while its file does not change.
type bookCache struct {
	mu        sync.Mutex
	signature tree.Signature
	book      *record.Book
}

func (s *session) bookDocument() store.Document[record.Book] {
	return store.Document[record.Book]{Path: s.cacheFile("records.json"), Version: bookVersion, Damaged: s.notice}
}

// usesRecords reports whether the call chooses by records, and makes them. A filter runs part of a
// file, and may bring in tests that the configuration leaves out.
func (s *session) usesRecords() bool {
	return !s.All && !s.Debug && s.asked() != selectionGiven && !s.setup.Narrows() && s.policy.Repeat == 1
}

func (s *session) openBook() error {
	c, document := &s.books, s.bookDocument()
	c.mu.Lock()
	defer c.mu.Unlock()
	began, signature := time.Now(), tree.Stat(document.Path)
	if s.book = c.book; c.book != nil && c.signature == signature {
		return nil
	}
	book, err := document.Read()
	if s.book, c.book = &book, nil; err == nil && signature.Predates(began) {
		c.book, c.signature = &book, signature
	}
	return err
}

// prepareRecords comes before discovery, so that the boot job can run beside that.
func (s *session) prepareRecords() error {
	if !s.usesRecords() {
		return nil
	}
	if err := s.openBook(); err != nil {
		return err
	}
	if s.now = s.newPresent(); s.DryRun && len(s.book.Files) == 0 {
		s.boot = &task.Boot{}
		return nil
	}
	s.planBoots()
	return nil
}

// judgeRecords comes after the boot job, which may write Laravel's manifests.
func (s *session) judgeRecords() error {
	if !s.usesRecords() {
		return nil
	}
	if err := s.awaitBoots(); err != nil {
		return err
	}
	s.now.prefetch(s.book.Keys(func(key string) bool {
		_, known := s.now.values[key]
		return !known && input.OnDisk(key)
	}))
	s.judge, s.green, s.holding = s.newJudge(), map[string]bool{}, map[string]record.Record{}
	// Without a test, there is nothing that could be green.
	if !slices.ContainsFunc(s.catalog.Files, func(file entry) bool { return file.Tests > 0 }) {
		return nil
	}
	for _, file := range s.catalog.Files {
		if held, holds := s.judge.Holding(file.Path); holds && !file.Broken && file.Clash == nil {
			s.green[file.Path], s.holding[file.Path] = true, held
		}
	}
	return nil
}

// chooseNotGreen is the choice with no flags.
func (s *session) chooseNotGreen() choice {
	wanted := setOf(s.catalog.paths())
	maps.DeleteFunc(wanted, func(path string, _ bool) bool { return s.isReusable(path) })
	s.nameTheCause(wanted)
	s.addDependents(wanted)
	if files := s.withDependencies(wanted); len(files) < len(s.catalog.Files) {
		return choice{selection: selectionAffected, files: files}
	}
	return s.everything("")
}

// nameTheCause says which input is responsible when all or most of the files run again.
func (s *session) nameTheCause(stale map[string]bool) {
	if 2*len(stale) <= len(s.catalog.Files) {
		return
	}
	counts, places := map[string]int{}, map[string]int{}
	for path := range stale {
		for place, reason := range s.reasons(path) {
			counts[reason]++
			places[reason] += place
		}
	}
	if len(counts) == 0 {
		return
	}
	cause := slices.MinFunc(slices.Collect(maps.Keys(counts)), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], places[a]-places[b], strings.Compare(a, b))
	})
	switch {
	case len(s.green) == 0:
		s.notice("Everything runs, because " + cause + ".")
	case 2*counts[cause] > len(s.catalog.Files):
		s.notice(fmt.Sprintf("%d of %d test files run because %s.", counts[cause], len(s.catalog.Files), cause))
	}
}

// reasons says why no green record of the file holds, the likeliest root cause first.
func (s *session) reasons(path string) []string {
	changes := s.judge.Changes(path)
	// The packages salt these, so they only seem to have changed with them.
	if slices.ContainsFunc(changes, func(change input.Change) bool { return change.Key == input.Packages }) {
		changes = slices.DeleteFunc(changes, func(change input.Change) bool { return input.MayHoldSecret(change.Key) })
	}
	slices.SortFunc(changes, func(a, b input.Change) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a.Key, b.Key)) })
	var reasons, vague []string
	for _, change := range changes {
		kind, _ := input.Split(change.Key)
		switch {
		case s.boot.Failure != "" && (input.IsOutput(change.Key) || change.Key == input.Effects || (kind == input.PHP && change.Is == "")):
			reason, _, _ := strings.Cut(s.boot.Failure, "\n")
			reasons = append(reasons, "the app did not boot: "+strings.TrimSuffix(reason, "."))
		case change.Key == input.Tree:
			vague = append(vague, s.someChange()+" changed, and the test may read any file ("+s.whyWide(path, input.Tree)+")")
		case change.Key == input.AllVariables && s.whyWide(path, input.AllVariables) != "":
			vague = append(vague, "a variable changed, and the test may read any ("+s.whyWide(path, input.AllVariables)+")")
		case change.Key == input.Assets:
			vague = append(vague, "a file that is not PHP changed, and the test may read any ("+s.whyWide(path, input.Assets)+")")
		case change.Key == input.Names:
			vague = append(vague, "a file was added or removed, and the test may look for any ("+s.whyWide(path, input.Names)+")")
		default:
			reasons = append(reasons, change.String())
		}
	}
	if s.judge.Expired(path) {
		vague = append(vague, "the last green result is older than selective.max_age")
	}
	return slices.Compact(append(reasons, vague...))
}

// whyWide says why the test's record has a wide key, or nothing if it has not.
func (s *session) whyWide(test, wide string) string {
	for key := range s.judge.Inputs(test) {
		if why, found := strings.CutPrefix(key, input.Why+wide+" "); found {
			return why
		}
	}
	return ""
}

// rank puts causes before their effects.
func rank(change input.Change) int {
	kind, _ := input.Split(change.Key)
	switch {
	case change.Key == input.PHP+"version":
		return 0
	case kind == input.PHP || kind == input.Runner || kind == input.Packages:
		return 1
	case kind == input.Variable || kind == input.Link:
		return 2
	case input.OnDisk(change.Key):
		return 3
	}
	return 4
}

// Spared is what a call did not run.
type Spared struct {
	// Reused counts test files, and ReusedSkipped the tests in them that were skipped.
	Reused        int `json:"reused"`
	ReusedSkipped int `json:"reused_skipped,omitempty"`
	// ReusedAge is that of the oldest reused result, in whole minutes.
	ReusedAge *int `json:"reused_age_minutes,omitempty"`
	// LeftOut counts the test files that did not run although no green record holds for them.
	LeftOut int `json:"left_out,omitempty"`
}

func (s *session) spared(chosen choice) (spared Spared) {
	running, oldest := setOf(chosen.files), s.began.UnixMilli()
	for path := range s.green {
		if !running[path] && s.catalog.find(path).Tests > 0 {
			spared.Reused++
			spared.ReusedSkipped += s.holding[path].Skipped
			oldest = min(oldest, cmp.Or(s.holding[path].At, oldest))
		}
	}
	// There is no catalog when the project's bootstrap fails.
	if s.catalog != nil && chosen.selection == selectionAffected && !chosen.isShard {
		for _, file := range s.catalog.Files {
			if !running[file.Path] && !s.green[file.Path] && file.Tests > 0 {
				spared.LeftOut++
			}
		}
	}
	if spared.Reused > 0 {
		spared.ReusedAge = new(int(s.began.Sub(time.UnixMilli(oldest)).Minutes()))
	}
	return spared
}
