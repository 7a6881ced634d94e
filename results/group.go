package results

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// namedInCompact is how many of a cause's tests the compact form names.
const namedInCompact = 5

// Member is one of the failures that share a cause.
type Member struct {
	ID string `json:"id"`
	// Test is the test's title, or the file of a failure outside any test.
	Test string `json:"test"`
}

// Grouped has one row for each cause: its first failure. If there were several, the row has their Count, and
// the first maxTests of them in Tests. It changes nothing that it is given, and may be given its own rows again.
func Grouped(failures []Failure, maxTests int) []Failure {
	type key struct {
		cause      string
		forgiven   bool
		quarantine Quarantine
	}
	rows, places := []Failure{}, map[key]int{}
	for _, failure := range failures {
		own := key{failure.Cause, failure.Forgiven, *cmp.Or(failure.Quarantine, &Quarantine{})}
		at, known := places[own]
		if !known || failure.Cause == "" {
			places[own], rows = len(rows), append(rows, failure)
			continue
		}
		first := &rows[at]
		if first.Count == 0 {
			first.Count, first.Tests = 1, []Member{first.member()}
		}
		first.Count++
		if len(first.Tests) < maxTests {
			first.Tests = append(first.Tests, failure.member())
		}
	}
	return rows
}

// Gist is the same each time that a test fails in one way, though random data may differ further down its message.
func (f Failure) Gist() string {
	if f.Code == "" {
		return f.Message
	}
	headline, _, _ := strings.Cut(f.Message, "\n")
	return headline + "\n" + f.Code
}

func (f Failure) member() Member {
	return Member{ID: f.ID, Test: cut(cmp.Or(f.Test, f.subject, f.File), maxSubject)}
}

// causeKey is a short name for the fault's cause. It is empty if no other failure can be said to share that.
func (f Fault) causeKey(file string) string {
	cause := f.cause(file)
	// These say how a process ended, and nothing of why.
	if cause == "" || f.Type == "Exit" || f.Type == "Timeout" || f.Type == "Crash" {
		return ""
	}
	sum := sha256.Sum256([]byte(cause))
	return hex.EncodeToString(sum[:6])
}
