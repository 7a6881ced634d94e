package selection

import (
	"slices"
	"strings"

	"probe/internal/record/input"
	"probe/internal/suite/reuse"
)

// findStale says, for each file that cannot be reused, which of its inputs have changed.
func findStale(records *reuse.Records, editedSources func() []string) map[string][]string {
	stale := map[string][]string{}
	for test, standing := range records.Standings {
		if !standing.Reusable() {
			stale[test] = WhyStale(records, test, editedSources)
		}
	}
	return stale
}

// WhyStale lists the reasons, each of which completes "because …". The vague ones come last.
func WhyStale(records *reuse.Records, test string, editedSources func() []string) []string {
	changes := records.Validator.Changes(test)
	// The packages salt these, so they only seem to have changed with them.
	if slices.ContainsFunc(changes, func(change input.Change) bool { return change.Key.Kind == input.Packages }) {
		changes = slices.DeleteFunc(changes, func(change input.Change) bool { return change.Key.MayHoldSecret() })
	}
	changes = withoutEchoes(changes)
	slices.SortFunc(changes, input.CompareChanges)

	bootFailure := records.Boots.Ordinary().Failure
	var reasons, vague []string
	for _, change := range changes {
		switch kind := change.Key.Kind; {
		case bootFailure != "" && (change.Key.IsOutput() || kind == input.Effects || kind == input.Dotenv || kind == input.DotenvFile || (kind == input.PHP && change.Is == "")):
			reason, _, _ := strings.Cut(bootFailure, "\n")
			reasons = append(reasons, "the app did not boot: "+strings.TrimSuffix(reason, "."))
		case kind == input.Tree:
			vague = append(vague, firstOr(editedSources(), "a file of the project")+" changed, and the test may read any file ("+records.WhyBroad(test, kind)+")")
		case kind == input.AllVariables && records.WhyBroad(test, kind) != "":
			vague = append(vague, "a variable changed, and the test may read any ("+records.WhyBroad(test, kind)+")")
		case kind == input.Assets:
			vague = append(vague, "a file that is not PHP changed, and the test may read any ("+records.WhyBroad(test, kind)+")")
		case kind == input.Names:
			vague = append(vague, "a file was added or removed, and the test may look for any ("+records.WhyBroad(test, kind)+")")
		default:
			reasons = append(reasons, change.String())
		}
	}
	if records.Validator.Expired(test) {
		vague = append(vague, "the last green result is older than selective.max_age")
	}
	return slices.Compact(append(reasons, vague...))
}

// withoutEchoes leaves out the parts of a file where a larger part is a change already, and a provider whose changed part is known.
func withoutEchoes(changes []input.Change) []input.Change {
	changed, hasChangedPart := map[input.Key]bool{}, map[string]bool{}
	for _, change := range changes {
		changed[change.Key], hasChangedPart[change.Key.PartOf()] = true, true
	}
	return slices.DeleteFunc(changes, func(change input.Change) bool {
		key, file := change.Key, change.Key.PartOf()
		if key.Kind == input.Provider {
			return hasChangedPart[key.Name]
		}
		return changed[input.File.Of(file)] || (key.Kind != input.Shape && changed[input.Shape.Of(file)])
	})
}

func firstOr(items []string, otherwise string) string {
	if len(items) == 0 {
		return otherwise
	}
	return items[0]
}
