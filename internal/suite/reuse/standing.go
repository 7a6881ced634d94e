package reuse

// Standings has a Standing for each test file. It is nil in a call that uses no records.
type Standings map[string]Standing

// Standing is what the records say of one test file. The zero value is that of a file without any.
type Standing struct {
	// Green means that a green record holds. The next three are that record's.
	Green           bool
	At              int64
	Skipped         int
	ConditionalSkip string

	// Known means that a record, green or not, tells what the file reaches.
	Known bool
	// Revoked means that it was last seen red or flaky, and Elsewhere that this was in another checkout.
	Revoked, Elsewhere bool
	// Wasted says why its last pass cannot be reused, if it cannot.
	Wasted string
}

// Reusable reports whether a gate may leave the file out. A skipped test has no verdict, so the skip must
// rest on recorded inputs alone: a test that was skipped because a service was down may fail once it is up.
func (s Standing) Reusable() bool { return s.Green && s.ConditionalSkip == "" }
