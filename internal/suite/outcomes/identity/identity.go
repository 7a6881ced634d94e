// Package identity reads what a run's tests run on, so that their outcomes are compared only with those on the same inputs.
package identity

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"probe/internal/base/bounded"
	"probe/internal/project"
	"probe/internal/project/tree"
	"probe/internal/record"
	"probe/internal/record/input"
	"probe/internal/suite/outcomes"
	"probe/internal/suite/workspace"
)

// A file of more than maxHashed bytes counts by its size.
const maxHashed = int64(bounded.MiB)

// Of gives Inputs.Project, which is equal in any checkout. known says which files are outputs, or were left by tests.
func Of(ctx context.Context, ws *workspace.Workspace, known *record.Cache) string {
	sources, settings := ws.InputSources(known.Outputs), ws.Settings
	sources.Leftovers = known.Leftovers
	values, digest := input.NewValues(ctx, sources), tree.NewDigest()
	digest.Add(ws.Code, string(settings.Configuration.Text), fmt.Sprint(settings.Filters, settings.Timeout, settings.Measure, tree.Stat(settings.Caller.PHP).Size))

	// Git ignores Laravel's built front end, and its pages fail without it.
	for _, file := range slices.Concat(values.FilesBehind(input.Assets.Key()), []string{"public/build/manifest.json", "public/mix-manifest.json", "public/hot"}) {
		if size := tree.Stat(ws.Project.Path(file)).Size; size > maxHashed {
			digest.Add(file, fmt.Sprint(size))
		} else {
			digest.Add(file, ws.FileValue(file))
		}
	}

	links := values.Links()
	for _, link := range slices.SortedFunc(maps.Keys(links), input.Compare) {
		digest.Add(link.Name, links[link])
	}
	digest.Add(sources.CountedVariables(string(ws.Packages)))
	return input.Short(digest.Sum())
}

// ReadsIn gives Inputs.Reads from the draft of a run's records.
func ReadsIn(draft *record.Cache, ws *workspace.Workspace) map[string]outcomes.Reads {
	all, edits := map[string]outcomes.Reads{}, newPackageEdits(ws)
	for _, file := range draft.Files() {
		if reads := readsOf(draft.Records(file)[0], ws, edits); len(reads) > 0 {
			all[file] = reads
		}
	}
	return all
}

func readsOf(made record.Record, ws *workspace.Workspace, edits packageEdits) outcomes.Reads {
	var php, edited []string
	files, wrote := map[input.Key]string{}, map[string]bool{}
	for fact := range made.Inputs.All() {
		switch key := fact.Key; {
		case key.Kind == input.PHP:
			php = append(php, key.Name+"="+fact.Value)
		case key.Kind == input.File && edits.has(key.Name):
			edited = append(edited, key.Name+"="+fact.Value)
		case key.Kind == input.Wrote:
			wrote[key.Name] = true
		case (key.Kind == input.File || key.Kind == input.Exists) && isFurtherInput(key.Name, ws):
			files[key] = fact.Value
		}
	}
	reads := outcomes.Reads{}
	if len(php) > 0 {
		slices.Sort(php)
		slices.Sort(edited)
		reads["php"], reads["packages"] = tiny(php...), tiny(edited...)
	}
	for _, key := range slices.SortedFunc(maps.Keys(files), input.Compare) {
		// What a test leaves for its own next run is a cause of flakes, and no edit.
		if wrote[key.Name] || len(reads) >= outcomes.MaxReads {
			continue
		}
		// One run may only have looked for a file that another went on to read.
		reads[tiny(key.Name)] = strconv.FormatBool(files[key] != input.Absent)
		if key.Kind == input.File {
			reads[tiny(key.String())] = tiny(files[key])
		}
	}
	return reads
}

// isFurtherInput reports whether a path is one of the project's that Of leaves out.
func isFurtherInput(name string, ws *workspace.Workspace) bool {
	kind := path.Ext(name)
	return kind != ".php" && kind != ".log" && filepath.IsLocal(name) && !input.IsDotenv(name) &&
		!project.Under(name, ws.Settings.Toolchain.Vendor) && ws.IsHarmless(name)
}

func tiny(parts ...string) string { return string(tree.Sum(parts...))[:8] }
