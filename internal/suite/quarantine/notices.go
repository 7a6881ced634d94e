package quarantine

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"probe/internal/base/fault"
	"probe/internal/base/sets"
	"probe/internal/suite/catalog"
	"probe/results"
)

// maxNotices bounds each kind of notice.
const maxNotices = 5

var (
	// notInClassName matches what Pest drops from a file's name to make a class's.
	notInClassName = regexp.MustCompile(`\..*|[^\pL\pN]`)
	methodName     = regexp.MustCompile(`^(\w+)( with data set .*)?$`)
)

// Run is what a run can tell of the entries.
type Run struct {
	Summary results.Summary
	Catalog *catalog.Catalog
	// Narrowed means that the catalog may lack some test files, or that a file may have run only in part.
	Narrowed bool
	// Text returns a file of the project, or nothing if it cannot be read.
	Text func(file string) string
}

// Notices says which entries have expired, which name no test, and why a failure counts that an entry names.
func (l List) Notices(run Run) []string {
	if len(l.entries) == 0 {
		return nil
	}
	var expired, unknown []string
	used := l.used(run.Summary)
	for _, entry := range l.entries {
		switch {
		case entry.Expired:
			expired = append(expired, fmt.Sprintf("The quarantine of %s expired on %s, so its failures count. Remove or renew it at %s:%d.", entry.Test, entry.Expires, File, entry.line))
		case !used[entry.Test] && !run.Narrowed:
			if lacks, known := run.lacks(entry.Test); lacks {
				unknown = append(unknown, fmt.Sprintf("%s:%d names %s, and there is no such test.%s", File, entry.line, entry.Test, suggest(entry.Test, known)))
			}
		}
	}
	return slices.Concat(first(l.refusals(run.Summary)), first(expired), first(unknown))
}

// suggest leaves the class aside, which would make any two of its tests look alike.
func suggest(title string, known []string) string {
	_, name, _ := strings.Cut(title, "::")
	return fault.Suggest(name, known)
}

func first(notices []string) []string {
	if len(notices) <= maxNotices {
		return notices
	}
	return append(notices[:maxNotices], fmt.Sprintf("The like goes for %d more.", len(notices)-maxNotices))
}

// used has the entries that name a test of the run.
func (l List) used(summary results.Summary) map[string]bool {
	used, classes := map[string]bool{}, map[string]bool{"": true}
	for _, entry := range l.entries {
		class, _, _ := strings.Cut(entry.Test, "::")
		classes[withoutNamespace(class)] = true
	}
	for _, report := range summary.Reports {
		for _, test := range report.Tests {
			if !classes[withoutNamespace(test.Class)] {
				continue
			}
			for _, found := range l.matches(test) {
				used[found.Test] = true
			}
		}
	}
	return used
}

func withoutNamespace(class string) string { return class[strings.LastIndexByte(class, '\\')+1:] }

// refusals has a notice for each entry in force that names a failure which counts all the same.
func (l List) refusals(summary results.Summary) (notices []string) {
	told := map[string]bool{}
	for _, report := range summary.Reports {
		for _, test := range report.Tests {
			if !test.Blocks() {
				continue
			}
			found := slices.DeleteFunc(l.matches(test), func(m match) bool { return m.Expired })
			if len(found) > 0 && !told[found[0].Test] {
				told[found[0].Test] = true
				notices = append(notices, fmt.Sprintf("%s is quarantined, but its failure counts, because %s.", found[0].Test, l.whyItCounts(test, report)))
			}
		}
	}
	return notices
}

func (l List) whyItCounts(test results.Test, report results.Report) string {
	switch stranded := l.stranded(report); {
	case l.Of(test) == nil:
		return "several test files have that name. Write " + test.Class + " as its class"
	case test.Crashed():
		return "it crashed, exited or hung"
	case !report.Finished():
		return "other tests of its file did not run"
	case len(stranded) > 0:
		return stranded[0].WithoutDataSet().Title() + " depends on a failed test, and did not run. Quarantine that too, or remove the dependency"
	}
	return "its file has not passed without it"
}

// lacks reports whether the suite is sure to have no test of that name, which none that ran has. known are the names of those that may be meant.
func (r Run) lacks(name string) (lacks bool, known []string) {
	class, rest, isMethod := strings.Cut(name, "::")
	if !isMethod {
		return !r.Catalog.Has(name), nil
	}
	ran, notRun, files := sets.Of(r.Summary.Files), sets.Of(r.Summary.NotRun), map[string]bool{}
	for _, file := range r.Catalog.Files {
		if !mayDeclare(file, class) {
			continue
		}
		files[file.Path] = true
		if (!ran[file.Path] || notRun[file.Path] || !file.Loads()) && r.mayHave(file, rest) {
			return false, nil
		}
	}
	for _, report := range r.Summary.Reports {
		// A data provider that throws leaves its tests out of the report.
		if len(report.Problems) > 0 && slices.ContainsFunc(report.Loaded, func(file string) bool { return files[file] }) {
			return false, nil
		}
		for _, test := range report.Tests {
			if files[test.File] {
				known = append(known, test.WithoutDataSet().Name)
			}
		}
	}
	return true, slices.Compact(known)
}

func mayDeclare(file catalog.Entry, class string) bool {
	short := withoutNamespace(class)
	return strings.EqualFold(notInClassName.ReplaceAllString(path.Base(file.Path), ""), short) ||
		slices.ContainsFunc(file.Declares, func(declared string) bool { return strings.EqualFold(withoutNamespace(declared), short) })
}

// mayHave goes by the source of a file that did not run. That tells only of a method, since a description may be computed.
func (r Run) mayHave(file catalog.Entry, name string) bool {
	method := methodName.FindStringSubmatch(name)
	if method == nil {
		return true
	}
	return slices.ContainsFunc(append([]string{file.Path}, file.Sources...), func(source string) bool {
		text := r.Text(source)
		return text == "" || strings.Contains(strings.ToLower(text), strings.ToLower(method[1]))
	})
}
