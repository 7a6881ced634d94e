package suite

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"probe/graph"
	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/project/git"
	"probe/internal/record/input"
)

// reach is the test files that some paths reach.
type reach struct {
	// how says it of each, in a few words.
	how map[string]string
	// doubt is why every file without a green record counts as reached, if it does.
	doubt string
	// untested is the static graph's word, for the files that it was asked about.
	untested []string
}

func (s *session) chooseAffected() (choice, error) {
	changed := s.filesUnder(s.paths)
	for _, given := range s.paths {
		if s.book != nil && len(s.book.Files) > 0 {
			s.notice(s.unknownPath(given))
		}
	}
	if s.Base != "" {
		differing, err := git.Since(s.ctx, s.call.Project.Root, s.Base, s.call.Env)
		if unanswerable := git.Unanswerable(""); errors.As(err, &unanswerable) {
			return s.everything(fmt.Sprintf("Everything runs, because %s.", unanswerable)), nil
		}
		if err != nil {
			return choice{}, err
		}
		changed = append(changed, s.withoutOutputs(differing)...)
	}
	if len(changed) == 0 {
		return choice{selection: selectionAffected}, nil
	}
	if s.Base != "" && !s.TrustGraph {
		return s.chooseAsGate(changed), nil
	}
	reached, err := s.reach(changed, s.call.Config.FullSuiteUnder)
	if err != nil {
		return choice{}, err
	}
	if reached.doubt != "" && len(reached.how) == len(s.catalog.Files) {
		return s.everything(reached.doubt), nil
	}
	wanted := map[string]bool{}
	for test := range reached.how {
		wanted[test] = true
	}
	s.addDependents(wanted)
	if reached.doubt != "" {
		s.notice(strings.Replace(reached.doubt, "Everything runs", "Every test file without a green record runs", 1))
	}
	return choice{selection: selectionAffected, files: s.withDependencies(wanted), changed: changed, untested: reached.untested, how: reached.how}, nil
}

// chooseAsGate leaves a test file out only on a green record that holds and has none of the changed files.
func (s *session) chooseAsGate(changed []string) choice {
	chosen, wanted := choice{selection: selectionAffected, changed: changed, how: map[string]string{}}, map[string]bool{}
	touched, unproven := s.touching(changed), 0
	for _, test := range s.catalog.paths() {
		how := touched(test)
		if how == "" && !s.isReusable(test) {
			how = "no record rules it out"
			if !s.green[test] && s.catalog.find(test).Tests > 0 {
				unproven++
			}
		}
		if how != "" {
			wanted[test], chosen.how[test] = true, how
		}
	}
	if unproven > 0 {
		s.notice(fmt.Sprintf("Every test file without a green record runs (%d); --trust-graph would ask the static graph about them.", unproven))
	}
	s.addDependents(wanted)
	chosen.files = s.withDependencies(wanted)
	return chosen
}

// reach asks the records, and the static graph about the test files that have no green one that holds.
// Files without any record all count if they take less than cheap.
func (s *session) reach(changed []string, cheap time.Duration) (reach, error) {
	r := reach{how: map[string]string{}}
	var open, unknown []string
	touched := s.touching(changed)
	for _, test := range s.catalog.paths() {
		if how := touched(test); how != "" {
			r.how[test] = how
			continue
		}
		if s.judge == nil || !s.book.Knows(test) || s.book.Revoked(test) {
			unknown = append(unknown, test)
		}
		if !s.green[test] {
			open = append(open, test)
		}
	}
	if len(unknown) > 0 && s.estimateOf(unknown) < cheap {
		r.doubtAll(unknown, "Everything runs, because the suite is estimated under selective.full_suite_under_ms.")
		open = slices.DeleteFunc(open, func(test string) bool { return r.how[test] != "" })
	}
	if len(open) == 0 {
		return r, nil
	}
	return r, s.askGraph(&r, changed, open)
}

func (r *reach) doubtAll(tests []string, why string) {
	r.doubt = why
	for _, test := range tests {
		r.how[test] = "no record rules it out"
	}
}

func (s *session) askGraph(r *reach, changed, open []string) error {
	routes, err := s.routes()
	if err != nil {
		return err
	}
	if routes.Failure != "" {
		reason, _, _ := strings.Cut(routes.Failure, "\n")
		r.doubtAll(open, "Everything runs, because the app did not boot to list its routes: "+reason)
		return nil
	}
	selection := s.staticGraph().Select(graph.Change{Paths: changed, Routes: routes.Routes, Depth: s.call.Config.Depth})
	if r.untested = selection.Untested; selection.Everything != "" {
		r.doubtAll(open, selection.Everything)
	} else if s.graphGap != "" {
		r.doubtAll(open, "Everything runs, because "+s.graphGap)
	}
	isOpen := setOf(open)
	for _, test := range selection.Tests {
		if isOpen[test.Path] {
			r.how[test.Path] = "static graph: " + test.Via[0].Path
			for _, hop := range test.Via[1:] {
				r.how[test.Path] += " → " + hop.Path + " (" + hop.Edge + ")"
			}
		}
	}
	return nil
}

// touching returns a function that says how a test's record has one of the paths, or nothing if it has none.
func (s *session) touching(paths []string) func(test string) string {
	if s.judge == nil {
		return func(string) string { return "" }
	}
	direct, folders := map[string]string{input.Tree: "runs a subprocess or an extension that may read any file"}, map[string]bool{}
	var behind []string
	// A red run stops short, and does not load what its boot no longer leads to.
	mayHaveBroken := s.Base != "" || slices.ContainsFunc(paths, func(file string) bool { return s.boot.Trail != nil && s.boot.Trail.Facts[input.File+file] != "" })
	for _, file := range paths {
		if path.Ext(file) != ".php" && !s.isHarmless(file) {
			direct[input.Assets] = "uses an extension that may read any file that is not PHP"
		}
		direct[input.File+file], direct[input.Provider+file], direct[input.Exists+file] = "loads or reads "+file, "boots "+file, "looks for "+file
		folders[input.Listing+path.Dir(file)] = true
		behind = append(behind, s.outputsOf(file)...)
	}
	return func(test string) string {
		how := ""
		for key := range s.judge.Inputs(test) {
			if direct[key] != "" && (how == "" || strings.HasPrefix(key, input.File)) {
				how = direct[key]
			} else if how == "" && slices.ContainsFunc(behind, func(prefix string) bool { return strings.HasPrefix(key+".", prefix) }) {
				how = "uses " + input.Describe(key)
			}
		}
		if how == "" && mayHaveBroken && s.book.Revoked(test) {
			return "it failed when it last ran"
		}
		if how != "" || s.green[test] {
			return how
		}
		// What boot produces, what a folder holds and where a path leads can change with a file that the test never saw.
		for _, change := range s.judge.Changes(test) {
			kind, _ := input.Split(change.Key)
			isIndirect := slices.Contains([]string{input.Effects, input.Names, input.DataSets, input.Namespaces}, change.Key) || kind == input.Unasked || kind == input.Link
			if isIndirect || input.IsOutput(change.Key) || folders[change.Key] {
				return change.String()
			}
		}
		return ""
	}
}

// outputsOf gives the starts of the keys that a config or routes file is behind.
func (s *session) outputsOf(file string) []string {
	switch {
	case !slices.Contains(s.boot.Hidden, file) || s.isProvider(file):
		return nil
	case project.Under(file, s.boot.ConfigFolder):
		name := strings.TrimSuffix(strings.TrimPrefix(file, s.boot.ConfigFolder+"/"), ".php")
		return []string{input.Config + strings.ReplaceAll(name, "/", ".") + ".", input.Config + "*"}
	}
	return []string{input.Request, input.Route, input.URL, input.Action}
}

// unknownPath is a sentence if the path is most likely mistyped, and else empty.
func (s *session) unknownPath(given string) string {
	_, missing := os.Lstat(s.call.Project.Path(given))
	if missing == nil || len(s.book.Keys(func(key string) bool { return key == input.File+given || key == input.Exists+given })) > 0 {
		return ""
	}
	var known []string
	for _, file := range s.snapshot.Files {
		if path.Dir(file.Path) == path.Dir(given) || path.Base(file.Path) == path.Base(given) {
			known = append(known, file.Path)
		}
	}
	return given + " does not exist, and no test is known to look for it." + fault.Suggest(given, known)
}

// filesUnder replaces each folder by its files. Any other path stays, to be accounted for or not.
func (s *session) filesUnder(paths []string) []string {
	var files []string
	for _, path := range paths {
		before := len(files)
		if _, isFile := s.snapshot.Lookup(path); !isFile {
			for _, file := range s.snapshot.Files {
				if project.Under(file.Path, path) {
					files = append(files, file.Path)
				}
			}
		}
		if len(files) == before {
			files = append(files, path)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func (s *session) estimateOf(tests []string) (total time.Duration) {
	estimates := s.estimates()
	for _, test := range tests {
		total += estimates[test]
	}
	return total
}
