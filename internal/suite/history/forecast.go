package history

import (
	"slices"
	"time"

	"probe/internal/suite/catalog"
	"probe/internal/suite/workspace"
	"probe/shard"
)

// bootWeight is how many plain tests one that boots Laravel counts for, in a file that has not been timed.
const bootWeight = 10

// Forecast is the history held against a workspace. It has an entry for each file of the catalog.
type Forecast map[string]Expected

// Expected is what to expect of one test file.
type Expected struct {
	Past     File
	Estimate time.Duration
	// Edited means that the file has changed, or is new, since it last ran to its end.
	Edited bool
	// Urgent means that it is among the likeliest to fail, which run first.
	Urgent bool
	// SameCode means that Past's Tests and After were learned on the present code.
	SameCode bool
}

// Forecast estimates each file of the catalog.
func (h History) Forecast(ws *workspace.Workspace, cat *catalog.Catalog) Forecast {
	sizes := make([]shard.File, len(cat.Files))
	for i, file := range cat.Files {
		sizes[i] = shard.File{Tests: file.Tests, Recorded: Duration(h.Files[file.Path].Millis)}
		// A test with a base class of the project's most likely boots the app.
		if ws.Settings.Toolchain.Laravel && slices.ContainsFunc(file.Sources, func(source string) bool { return source != file.Path }) {
			sizes[i].Tests *= bootWeight
		}
	}
	forecast := make(Forecast, len(sizes))
	for i, estimate := range shard.Estimate(sizes) {
		file := cat.Files[i].Path
		past := h.Files[file]
		edited := past.Hash != ws.Snapshot.Hash(file)
		forecast[file] = Expected{
			Past: past, Estimate: estimate, Edited: edited, Urgent: past.Red || (edited && len(h.Files) > 0), SameCode: past.Code == ws.Code,
		}
	}
	return forecast
}

// Of is the time that these files are expected to take on one slot.
func (f Forecast) Of(files []string) (total time.Duration) {
	for _, file := range files {
		total += f[file].Estimate
	}
	return total
}

// Total is the time of the whole suite.
func (f Forecast) Total() (total time.Duration) {
	for _, expected := range f {
		total += expected.Estimate
	}
	return total
}
