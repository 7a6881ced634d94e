package suite

import (
	"maps"
	"os"
	"slices"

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
	return p.storedFacts(facts)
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
	backdrop := record.Backdrop{Facts: s.now.backdrop(s.now.environment), Reachable: s.now.reachable}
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
