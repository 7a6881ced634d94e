package confirm

// maxFailures ends an inquiry whose failures keep changing.
const maxFailures = 8

// Rule is the evidence that it takes to blame a suspect. Both counts are at least 1.
type Rule struct {
	// Failures is how many runs in a row must fail in the same way with the suspect.
	Failures int
	// Passes is how many controls must pass.
	Passes int
}

// Optimisation is the rule for a batch, a split file, the recorder and the shared opcache. Blaming one
// turns a red run green, so it takes three passes: a test that fails every other time cannot give them.
func Optimisation() Rule { return Rule{Failures: 2, Passes: 3} }

// Collision is the rule for files that wrote the same path at the same time. Their timing cannot be
// replayed, so the shared path stands in for a second failure.
func Collision() Rule { return Rule{Failures: 1, Passes: 3} }

// Preloading is the rule for a mutation control that fails with classes loaded ahead. Blaming the
// preloading only switches it off, so one run of each side is enough.
func Preloading() Rule { return Rule{Failures: 1, Passes: 1} }

// Mutant is the rule for a kill or a timeout. Tests that were seen to fail by chance must fail more often.
func Mutant(flaky bool) Rule {
	if flaky {
		return Rule{Failures: 5, Passes: 1}
	}
	return Rule{Failures: 2, Passes: 1}
}
