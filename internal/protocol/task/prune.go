package task

// KindPrune takes a Prune and answers with one Pruned.
const KindPrune = "prune"

// Prune asks for the databases that are no longer needed to be dropped.
type Prune struct {
	Setup
	Rule PruneRule `json:"rule"`
}

// PruneRule says what to drop.
type PruneRule struct {
	// Slots is how many of the checkout's slots keep their databases.
	Slots  int  `json:"slots"`
	DryRun bool `json:"dry_run"`
}

// Pruned names the databases that Probe has made on the tests' server.
type Pruned struct {
	Dropped []string `json:"dropped"`
	Kept    []string `json:"kept"`
	DryRun  bool     `json:"dry_run,omitempty"`
}
