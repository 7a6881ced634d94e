package task

import (
	"slices"
	"strings"
	"time"
)

// Piece says how a piece of prepared state fared.
type Piece struct {
	// Used counts the times that it stood in for the real work, and Built those that the real work was kept.
	Used  int `json:"used"`
	Built int `json:"built"`
	// Refused has each distinct reason for which it gave way, one to a line.
	Refused string `json:"refused,omitempty"`
	// Skipped says why a fork did not try it, which is nothing to mend.
	Skipped string `json:"skipped,omitempty"`
	// GivenWayMS is the time of the config or routes files that ran for those reasons.
	GivenWayMS float64 `json:"given_way_ms,omitempty"`
}

// maxReasons bounds Refused, since a reason may quote a value that differs in each fork.
const maxReasons = 50

// Reasons splits Refused.
func (p Piece) Reasons() []string {
	return strings.FieldsFunc(p.Refused, func(r rune) bool { return r == '\n' })
}

// RefusedWith is Refused with another piece's reasons added.
func (p Piece) RefusedWith(other Piece) string {
	reasons := p.Reasons()
	for _, reason := range other.Reasons() {
		if len(reasons) < maxReasons && !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	return strings.Join(reasons, "\n")
}

// Cost is where one fork's time went. Boot and Migration are parts of Files, which is a part of Wall.
type Cost struct {
	Wall      time.Duration    `json:"wall"`
	Files     time.Duration    `json:"files"`
	Boot      time.Duration    `json:"boot"`
	Migration time.Duration    `json:"migration"`
	Pieces    map[string]Piece `json:"pieces,omitempty"`
}
