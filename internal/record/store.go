package record

// Store keeps a project's records between calls. Several processes may use one at the same time.
type Store interface {
	// Get returns all that is stored. It is cheap while nothing has changed.
	Get() (*Cache, error)
	// Put takes in what runs have shown, in one step, and returns what is stored afterwards. A file that
	// failed in any of the drafts ends up revoked, and so does one that another call saw fail meanwhile.
	Put(update Update) (*Cache, error)
	// Revoke is Put without the passes, for runs of which a part is missing and may have held a failure.
	Revoke(update Update) error
}

// Update is what goes into a store.
type Update struct {
	// Drafts has the records and notes of each run, the oldest first.
	Drafts []*Cache
	// Outputs are files that Probe writes into the project. A change to one selects no test.
	Outputs []string
	// Keep, if set, lets the store drop what is no longer needed.
	Keep *Retention
}

// Retention tells a store which of its entries still matter.
type Retention struct {
	IsTest, Exists func(path string) bool
}
