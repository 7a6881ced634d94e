package executor

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"probe/internal/project/tree"
	"probe/internal/protocol/task"
)

const (
	// A class is loaded ahead once this many forks have needed it.
	usesToPrime = 2
	// worthPriming is how many more such classes pay for a new primer.
	worthPriming = 60
)

// priming is what a slot knows of its primer.
type priming struct {
	// uses counts the forks that loaded each class of a package, while basis holds. pending is how many the primer lacks.
	uses    map[string]int
	basis   string
	pending int
	// spellings has each class that the primer has loaded, under its name in lower case.
	spellings map[string]string
	// shared is what the primer took in, and refused the run for which there can be none.
	shared  *task.Shared
	refused string
}

// primed returns the job with a primer for its forks, or as it is if there can be none. Without a run there is none.
func (j job) primed(setup task.Setup, with task.Priming) (job, error) {
	p := &j.priming
	runtime, err := j.worker.Start(j.ctx, j.spec(setup))
	if err != nil || with.Run == "" || j.announced != "" || setup.Mode != task.Fork || !runtime.CanFork || p.refused == with.Run {
		return j, err
	}
	if p.basis != with.Basis || p.uses == nil {
		*p = priming{uses: map[string]int{}, basis: with.Basis}
	}
	primed := j
	if primed.primerKey = with.Run; j.worker.HasPrimer(with.Run) && p.pending < worthPriming {
		return primed, nil
	}

	j.worker.EndPrimer()
	classes := slices.DeleteFunc(slices.Sorted(maps.Keys(p.uses)), func(class string) bool { return p.uses[class] < usesToPrime })
	request := testsJob(setup)
	request.Prime = append([]string{}, classes...)
	t, err := primed.fork(request, nil)
	if j.ctx.Err() != nil {
		return j, j.ctx.Err()
	}
	if err != nil || !t.exit.Primed || j.couldMind(t.exit, setup) || len(t.problems) > 0 || (setup.Record != nil && !j.recordPrimer(t, setup, classes)) {
		j.worker.EndPrimer()
		p.refused = with.Run
		return j, nil
	}
	p.pending = 0
	return primed, nil
}

// recordPrimer notes what a new primer took in, and reports whether its forks can vouch for that.
func (j job) recordPrimer(t *transcript, setup task.Setup, classes []string) bool {
	p, trail := &j.priming, j.trailOf(t, setup)
	if trail == nil || trail.Unsettled != "" || trail.Booted || t.raw.Doubted {
		return false
	}
	p.spellings = make(map[string]string, len(classes))
	for _, class := range classes {
		p.spellings[strings.ToLower(class)] = class
	}
	j.worker.PrimerHolds(t.raw.Included)
	facts, err := json.Marshal(trail.Facts)
	p.shared = &task.Shared{ID: string(tree.HashBytes(facts)), Facts: facts, Also: trail.Also}
	return err == nil
}

// hidesMisspelling reports whether PHP finds the name only because the class is loaded. An autoloader minds its case.
func (p *priming) hidesMisspelling(name string) bool {
	right, loaded := p.spellings[strings.ToLower(name)]
	return loaded && right != name
}

// learn counts the classes that a fork had to load.
func (p *priming) learn(classes []string) {
	for _, class := range classes {
		if p.uses[class]++; p.uses[class] == usesToPrime {
			p.pending++
		}
	}
}
