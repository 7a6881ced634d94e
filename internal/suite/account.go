package suite

import (
	"slices"

	"probe/results"
)

// Account puts each file of the suite that has a test in one list.
type Account struct {
	Ran    []string `json:"ran"`
	Reused []string `json:"reused"`
	// LeftOut has those with no verdict, and no green record that holds.
	LeftOut []string `json:"left_out,omitempty"`
	// Filtered means that a file may have run only in part.
	Filtered bool `json:"filtered,omitempty"`
}

// Account is nil if the run did not get as far as its tests.
func (v Value) Account() *Account {
	if v.account == nil {
		return nil
	}
	return v.account()
}

func (s *session) account(chosen choice, summary results.Summary) *Account {
	account := &Account{Ran: []string{}, Reused: []string{}, Filtered: s.setup.Narrows()}
	ran, notRun, running := setOf(summary.Files), setOf(summary.NotRun), setOf(chosen.files)
	for _, path := range slices.Sorted(slices.Values(s.catalog.paths())) {
		switch {
		case ran[path] && !notRun[path]:
			account.Ran = append(account.Ran, path)
		case s.catalog.find(path).Tests == 0 && !notRun[path]:
		case s.green[path] && !running[path]:
			account.Reused = append(account.Reused, path)
		default:
			account.LeftOut = append(account.LeftOut, path)
		}
	}
	return account
}
