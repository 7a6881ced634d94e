package team

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"probe/internal/record/input"
	"probe/jobs/teamstore"
)

const (
	// maxRuns bounds the runs in an index.
	maxRuns = 1000
	// maxJitter is how far a measure of the server's clock may differ from the last, and be taken for the same.
	maxJitter = time.Second
)

// index is a checkout's copy of what the store lists. Its times are the server's, in Unix milliseconds.
type index struct {
	// Scope identifies the project and the writers for which it was read.
	Scope    string             `json:"scope"`
	Position teamstore.Position `json:"position"`
	// Offset turns one of its times into this machine's.
	Offset int64 `json:"offset"`
	// Runs are the trusted ones, newest first. Untrusted counts the others.
	Runs      []run `json:"runs,omitempty"`
	Untrusted int   `json:"untrusted,omitempty"`
	// Reds has the time of each test file's latest.
	Reds map[string]int64 `json:"reds,omitempty"`
	// Unsent lists the test files whose reds the store has yet to get.
	Unsent []string `json:"unsent,omitempty"`
}

type run struct {
	Revision uint64  `json:"revision"`
	By       string  `json:"by"`
	Summary  summary `json:"summary"`
}

// summary is what a writer signs of a run: enough to tell whether its pack is worth a download.
type summary struct {
	Version int    `json:"version"`
	Began   int64  `json:"began"`
	Pack    string `json:"pack"`
	// Toolchain has the facts that all its records share, such as PHP's version.
	Toolchain map[input.Key]string `json:"toolchain"`
	// CacheKey tells apart the keys for secrets' hashes. It is empty if the writer had none.
	CacheKey string            `json:"cache_key,omitempty"`
	Files    map[string]passed `json:"files"`
}

// passed is a test file of a run.
type passed struct {
	Hash   string  `json:"hash"`
	Millis float64 `json:"ms,omitempty"`
}

// forScope returns the index, without its runs if they were read for another project or other writers.
func (x index) forScope(scope string) *index {
	if x.Scope != scope {
		x.Scope, x.Position, x.Runs, x.Untrusted = scope, teamstore.Position{}, nil, 0
	}
	return &x
}

// offsetOf errs low, so that a shared pass never seems to be later than a red of this machine which followed it.
func offsetOf(news teamstore.News) int64 { return news.Asked.Sub(news.Now).Milliseconds() - 1 }

// isCurrent reports whether the news add nothing.
func (x index) isCurrent(news teamstore.News) bool {
	return x.Position == news.To && (time.Duration(x.Offset-offsetOf(news))*time.Millisecond).Abs() < maxJitter &&
		!slices.ContainsFunc(x.Runs, func(r run) bool { return r.Revision < news.Oldest })
}

// with returns the index after the news, and counts the trusted runs that cannot be read. It does not change x.
func (x index) with(news teamstore.News, writers Writers) (_ *index, unreadable int) {
	if news.From == (teamstore.Position{}) {
		x.Runs, x.Untrusted = nil, 0
	}
	x.Position, x.Offset, x.Runs = news.To, offsetOf(news), slices.Clone(x.Runs)
	for _, signed := range news.Runs[max(0, len(news.Runs)-maxRuns):] {
		// An entry that came while the bucket was read is read again the next time.
		if slices.ContainsFunc(x.Runs, func(r run) bool { return r.Revision == signed.Revision }) {
			continue
		}
		if writers[signed.By] == "" {
			x.Untrusted++
			continue
		}
		next := run{Revision: signed.Revision, By: signed.By}
		if err := decode(signed.Summary, maxSummaryBytes, &next.Summary); err != nil {
			unreadable++
		} else if next.Summary.Version == summaryVersion {
			x.Runs = append(x.Runs, next)
		}
	}

	horizon := news.Now.Add(-teamstore.MaxAge).UnixMilli()
	x.Runs = slices.DeleteFunc(x.Runs, func(r run) bool { return r.Revision < news.Oldest || r.Summary.Began <= horizon })
	slices.SortStableFunc(x.Runs, func(a, b run) int { return cmp.Compare(b.Summary.Began, a.Summary.Began) })
	x.Runs = x.Runs[:min(len(x.Runs), maxRuns)]

	reds := map[string]int64{}
	maps.Copy(reds, x.Reds)
	for file, at := range news.Reds {
		reds[file] = max(reds[file], at.UnixMilli())
	}
	maps.DeleteFunc(reds, func(_ string, at int64) bool { return at < horizon })
	x.Reds = reds
	return &x, unreadable
}
