package selection

// ReasonKind is why a test file is chosen.
type ReasonKind int

// The kinds of reason.
const (
	// Requested files run because all were asked for, Named ones because they were given, and Rerun ones because they failed.
	Requested ReasonKind = iota + 1
	Named
	Rerun
	// NoReuse is for a call that cannot use records.
	NoReuse

	// Reached has the way from the change to the file in its Detail.
	Reached
	// Widened is for a change whose reach is unknown. Its Detail is the sentence that says why.
	Widened
	// Linked files are not reached, but their tests depend on those of one that is, or the other way round.
	Linked

	// The rest are for a call with no flags. GreenButLinked is Linked there.
	GreenButLinked
	// ConditionalSkip has in its Detail where a test was skipped.
	ConditionalSkip
	DoesNotLoad
	// Wasted has in its Detail why the last pass cannot be reused.
	Wasted
	Revoked
	RevokedElsewhere
	Unrecorded
	// Stale has in its Detail the likeliest root cause among the changed inputs.
	Stale
)

// Reason is why one test file is chosen.
type Reason struct {
	Kind   ReasonKind
	Detail string
}

// String is the reason as a sentence.
func (r Reason) String() string {
	switch r.Kind {
	case Requested:
		return "Everything was asked for."
	case Named:
		return "It was named, or a test that was depends on it."
	case Rerun:
		return "It failed in the run before, or such a test depends on it."
	case NoReuse:
		return "A run with a filter, arguments or repeats reuses nothing."
	case Reached:
		return "The change reaches it: " + r.Detail + "."
	case Linked:
		return "It shares a dependency between tests with a file that runs."
	case GreenButLinked:
		return "Its last green result holds, but it shares a dependency between tests with a file that runs."
	case ConditionalSkip:
		return "A test was skipped for a reason that no record holds (" + r.Detail + "), so it is tried again."
	case DoesNotLoad:
		return "It does not load."
	case Wasted:
		return "Its last pass cannot be reused, because " + r.Detail + "."
	case Revoked:
		return "It failed or was flaky, and has not been recorded green since."
	case RevokedElsewhere:
		return "It failed or was flaky in another checkout, and has not been recorded green since."
	case Unrecorded:
		return "It has no green record."
	case Stale:
		return "It runs because " + r.Detail + "."
	}
	return r.Detail
}
