package history

import (
	"maps"

	"probe/internal/project/store"
)

// maxShared is how many files the worktrees' history may have before it drops those that the writer lacks.
const maxShared = 20_000

// othersDocuments lists where the other worktrees' histories are, the best first.
func (s Store) othersDocuments() []store.Document[History] {
	if s.shared == nil {
		return nil
	}
	documents := []store.Document[History]{{Path: s.shared.File(fileName), Version: version}}
	if main := s.shared.Main; main != nil {
		documents = append(documents, store.Document[History]{Path: main.CacheFile(fileName), Version: version, ReadOnly: true})
	}
	return documents
}

// withOthers adds what other worktrees know of the files that have not been timed here. Their verdicts are their own.
func (s Store) withOthers(own History) History {
	for _, document := range s.othersDocuments() {
		theirs, _ := document.Read()
		if own.Files == nil && len(theirs.Files) > 0 {
			own.Files = map[string]File{}
		}
		for name, file := range theirs.Files {
			here, hasRun := own.Files[name]
			if !hasRun {
				file.Red, file.NeedsOthers = false, false
				own.Files[name] = file
			} else if here.Millis == 0 {
				here.Millis = file.Millis
				own.Files[name] = here
			}
		}
	}
	return own
}

// share hands on what is now known of the files that ran. A failure only leaves the others' plans as they were.
func (s Store) share(own *History, run Run) {
	if s.shared == nil || !s.shared.IsWritable() {
		return
	}
	_ = s.othersDocuments()[0].Update(func(common *History) {
		if common.Files == nil {
			common.Files = map[string]File{}
		}
		for _, report := range run.Summary.Reports {
			for _, name := range report.Loaded {
				if file := own.Files[name]; file.Millis > 0 {
					common.Files[name] = file
				}
			}
		}
		common.trimTimings()
		if len(common.Files) > maxShared {
			maps.DeleteFunc(common.Files, func(file string, _ File) bool { return s.isGone(file) })
		}
	})
}
