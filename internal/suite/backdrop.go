package suite

import (
	"maps"
	"os"
	"slices"
	"strings"

	"probe/internal/record"
	"probe/internal/record/input"
)

// backdrop has what the tests of a runner with these variables could depend on without the
// recorder's knowledge: the project's links, and the variables that are not incidental.
func (p *present) backdrop(environment input.Environment) map[string]string {
	facts := maps.Clone(p.links())
	for _, name := range environment.Counted {
		facts[input.Variable+name], _ = environment.Value(input.Variable + name)
	}
	return facts
}

// backdropStorer returns what turns a unit's backdrop into the one for its record in the draft.
// That keeps no hash of a variable which a test with these inputs cannot have read.
func (p *present) backdropStorer(draft *record.Book) func(backdrop map[string]string, inputs record.Set) record.Set {
	// Most inputs are those of many units, and most units have the same variables.
	reachable := map[string]map[[2]string][]string{}
	return func(backdrop map[string]string, inputs record.Set) record.Set {
		stored := maps.Clone(backdrop)
		var variables []string
		for _, key := range slices.Sorted(maps.Keys(backdrop)) {
			kind, name := input.Split(key)
			if kind == input.Variable {
				variables, stored[key] = append(variables, name), record.Unread
			}
		}
		list := strings.Join(variables, "=")
		if reachable[list] == nil {
			reachable[list] = map[[2]string][]string{}
		}
		known, read := reachable[list], map[string]bool{}
		for key, was := range draft.FactsOf(inputs) {
			names, isKnown := known[[2]string{key, was}]
			if !isKnown {
				names = p.reachableWhen(key, was, variables)
				known[[2]string{key, was}] = names
			}
			for _, name := range names {
				read[input.Variable+name] = true
			}
		}
		for key := range read {
			stored[key] = p.storedValue(key, backdrop[key])
		}
		return draft.Intern(stored)
	}
}

// reachableWhen is reachable for an input as a test found it. A file that has changed since may have named any variable.
func (p *present) reachableWhen(key, was string, variables []string) []string {
	if strings.HasPrefix(key, input.File) && p.storedSince(key, was) != was {
		return variables
	}
	return p.reachable(key, variables)
}

// linkTargets has a fact for each symbolic link that is neither inert nor ignored.
func (s *session) linkTargets() map[string]string {
	_, links := s.assetPaths()
	targets := make(map[string]string, len(links))
	for _, link := range links {
		targets[input.Link+link], _ = os.Readlink(s.call.Project.Path(link))
	}
	return targets
}

// newJudge holds the book against the present.
func (s *session) newJudge() *record.Judge {
	backdrop := record.Backdrop{Facts: s.now.storedFacts(s.now.backdrop(s.now.environment)), Reachable: s.now.reachable}
	return s.book.Judge(s.now.storedSince, backdrop).Expiring(s.began, s.call.Config.MaxAge)
}

// reachable returns those of the variables that a test with this input may have read unseen.
func (p *present) reachable(key string, variables []string) []string {
	var files []string
	switch kind, name := input.Split(key); kind {
	case input.Runner:
		// Every record has this key, so it carries the variables that count for all.
		return slices.DeleteFunc(slices.Clone(variables), func(variable string) bool { return !p.environment.IsUniversal(variable) })
	case input.File, input.Provider:
		files = []string{name}
	case input.Effects:
		// The test loaded these too, though its record has their outputs in their place.
		files = p.boot.Hidden
		for _, boot := range p.ways {
			files = slices.Concat(files, boot.Hidden)
		}
	}
	var named []string
	for _, file := range files {
		named = append(named, p.disk.Mentioned(file, p.value(input.File+file), variables)...)
	}
	return slices.DeleteFunc(named, p.environment.IsIncidental)
}
