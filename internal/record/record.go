// Package record keeps what each test file depended on when it ran, and says whether that still holds.
//
// A Record has relative paths and hashes only, so it serves any checkout. A Cache is the records of one
// project, a Validator holds them against the present, and a Store keeps them between calls. All but
// the store is pure: present values, the time and the branch are given to it.
package record

// Record is one run of a test file. It is self-contained: it means the same in any cache or store.
type Record struct {
	// Green means that the file passed whole. Any other record revokes the file's passes, and only tells what the file reaches.
	Green bool
	// At is when its run began, or when it was revoked, in Unix milliseconds.
	At     int64
	Branch string
	Inputs Facts
	// Unobserved has the links and the variables that might matter to the test without the recorder's knowledge.
	Unobserved Facts
	// Skipped counts the file's skipped tests. ConditionalSkip, if set, is where one was skipped for a reason that the inputs may not hold.
	Skipped         int
	ConditionalSkip string
}
