package coord

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.uber.org/zap"

	"probe/internal/base/fault"
	"probe/internal/project/tree"
	"probe/internal/protocol/checkout"
	"probe/internal/protocol/fleet"
)

const (
	// stuckAfter is how long local runners may all be silent before they are replaced.
	stuckAfter = 10 * time.Second
	// minPlanned keeps batches small enough for runners that join late.
	minPlanned = 4
	maxNamed   = 3
)

// localMark is in the id of each runner that a coordinator started, before that coordinator's id.
const localMark = "@"

// Admit lets in the runners on other machines whose checkout matches. It must come before the run's first job.
// moved says how the coordinator's own folder differs from the manifest by now.
func (r *Run) Admit(manifest checkout.Manifest, moved func() error) error {
	r.moved = moved
	details, err := json.Marshal(manifest)
	if err == nil {
		r.terms.Checkout = string(tree.HashBytes(details))
		r.setTerms(details)
		r.jobs.Announce()
	}
	return err
}

func (r *Run) setTerms(details []byte) {
	// Terms are plain data.
	terms, _ := json.Marshal(r.terms)
	r.jobs.SetTerms(terms, details)
}

// capacity counts the slots of the runners on the broker, by whether they take one run's jobs.
type capacity struct {
	// local and remote count the slots that take its jobs, and expected those that have yet to weigh it.
	local, remote, expected int
	refusals                []string
}

func (r *Run) capacity() (c capacity) {
	for _, runner := range r.coordinator.queue.Runners() {
		refusal, hasAnswered := runner.Runs[r.id]
		switch isLocal := strings.Contains(runner.ID, localMark); {
		case refusal != "":
			c.refusals = append(c.refusals, runner.ID+" takes no work, because "+refusal+".")
		case isLocal && hasAnswered:
			c.local += runner.Slots
		case hasAnswered:
			c.remote += runner.Slots
		case !isLocal:
			c.expected += runner.Slots
		}
	}
	return c
}

// Runners is how many jobs to plan for at once.
func (r *Run) Runners() int {
	if r.terms.Checkout == "" {
		return r.runners
	}
	c := r.capacity()
	return max(r.runners+c.remote+c.expected, minPlanned)
}

// Refusals says why runners that are within reach take no work from the run.
func (r *Run) Refusals() string {
	refusals := r.capacity().refusals
	if more := len(refusals) - maxNamed; more > 0 {
		refusals = append(refusals[:maxNamed], fmt.Sprintf("%d more take none.", more))
	}
	return strings.Join(refusals, " ")
}

// checkRunners is called every tick of a dispatch. It counts ticks and not time, so that a pause of this process ends no run.
func (r *Run) checkRunners() error {
	c, slots := r.coordinator, r.capacity()
	r.remote = slots.remote
	if since, trouble := r.jobs.Trouble(); trouble != nil && since > c.options.Wait && r.unserved == 0 {
		return c.inside.Explain(trouble)
	}
	if slots.local+slots.remote > 0 {
		r.unserved = 0
		return nil
	}
	r.unserved += tick
	if r.unserved == time.Second && r.Waiting != nil {
		r.Waiting(fmt.Sprintf("Waiting up to %s for a runner", c.options.Wait))
	}
	if r.unserved == time.Second && len(slots.refusals) > 0 && r.moved != nil {
		if moved := r.moved(); moved != nil {
			return fault.New(fault.Changed, "The project changed during the run, so the runners stopped: %v. Run it again.", moved)
		}
	}
	if r.unserved%stuckAfter == 0 && r.runners > 0 && c.queue.Connected() {
		c.Log.Warn("replacing the local runners, which do not answer", zap.String("run", r.id))
		r.pool.Replace()
	}
	switch {
	case r.unserved < c.options.Wait || (r.runners > 0 && r.unserved < 2*stuckAfter):
		return nil
	case !c.queue.Connected():
		return c.inside.Explain(errors.New("the connection is lost"))
	case !c.IsOpen():
		return fault.New(fault.RunnerLost, "The runners do not answer. See %s.", c.LogPath())
	}
	advice := "None is connected. Start probe-runner with this broker's address in --nats, the same " + fleet.TokenVariable + ", and a checkout with the same name in composer.json or fleet.name."
	if refusals := r.Refusals(); refusals != "" {
		advice = refusals + " Give it the same code and packages, and put any file that is not the project's in .gitignore."
	}
	return fault.New(fault.NoFitRunner, "No fit runner was there for %s (--wait). %s", c.options.Wait, advice)
}
