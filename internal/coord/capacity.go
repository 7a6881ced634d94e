package coord

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"probe/internal/base/fault"
	"probe/internal/protocol/fleet"
	"probe/internal/protocol/transfer"
	"probe/jobs"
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

// Files are what runners on other machines test.
type Files interface {
	// Pack answers a runner's request for some of them.
	Pack(request []byte) ([]byte, error)
	// Changed names one that could not be sent since it has changed, or is nil.
	Changed() error
}

// Admit lets in the runners on other machines, which fetch the files first. It must come before the run's first job.
func (r *Run) Admit(summary transfer.Summary, files Files) {
	r.files, r.terms.Files = files, &summary
	r.setTerms(files.Pack)
	r.jobs.Announce()
}

func (r *Run) setTerms(source jobs.Source) {
	// Terms are plain data.
	terms, _ := json.Marshal(r.terms)
	r.jobs.SetTerms(terms, source)
}

// capacity counts the slots of the runners on the broker, by whether they take one run's jobs.
type capacity struct {
	// local and remote count the slots that take its jobs, and expected those that have yet to weigh it.
	local, remote, expected int
	// fetching counts the runners that are getting its files.
	fetching int
	refusals []string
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
			if slices.Contains(runner.Preparing, r.id) {
				c.fetching++
			}
		}
	}
	return c
}

// Runners is how many jobs to plan for at once.
func (r *Run) Runners() int {
	if r.terms.Files == nil {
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

// Lacking says which files that stayed here are missing on runners that have done jobs of the run, and what to do about it.
func (r *Run) Lacking() string {
	if len(r.lacked) == 0 {
		return ""
	}
	return fmt.Sprintf("A remote runner did not have %s, since ignored files do not travel. If the tests need one, name it in fleet.send, or put it in the runner's folder.", strings.Join(r.lacked, ", "))
}

// noteLacks is called when a runner has done a job.
func (r *Run) noteLacks(id string) {
	if r.terms.Files == nil || strings.Contains(id, localMark) {
		return
	}
	for _, runner := range r.coordinator.queue.Runners() {
		for _, name := range runner.Lacks[r.id] {
			if runner.ID == id && !slices.Contains(r.lacked, name) {
				r.lacked = append(r.lacked, name)
			}
		}
	}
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
	if slots.fetching > 0 && r.runners == 0 {
		r.fetchedFor += tick
		if r.fetchedFor == time.Second && r.Waiting != nil {
			r.Waiting("Sending the project to the runners")
		}
		return nil
	}
	r.unserved += tick
	if r.unserved == time.Second && r.Waiting != nil {
		r.Waiting(fmt.Sprintf("Waiting up to %s for a runner", c.options.Wait))
	}
	if r.runners == 0 && len(slots.refusals) > 0 && r.files != nil && r.files.Changed() != nil {
		return fault.New(fault.Changed, "No runner could get the project, because %v. Run it again.", r.files.Changed())
	}
	if r.unserved%stuckAfter == 0 && r.runners > 0 && c.queue.Connected() {
		c.Log.Warn("replacing the local runners, which do not answer", zap.String("run", r.id))
		c.pool.Replace()
	}
	switch {
	case r.unserved < c.options.Wait || (r.runners > 0 && r.unserved < 2*stuckAfter):
		return nil
	case !c.queue.Connected():
		return c.inside.Explain(errors.New("the connection is lost"))
	case !c.IsOpen():
		return fault.New(fault.RunnerLost, "The runners do not answer. See %s.", c.LogPath())
	}
	advice := "None is connected. Start probe-runner with this broker's address in --nats, the same " + fleet.TokenVariable + ", and an empty folder or a checkout with the same name in composer.json or fleet.name."
	if refusals := r.Refusals(); refusals != "" {
		advice = refusals
	}
	return fault.New(fault.NoFitRunner, "No fit runner was there for %s (--wait). %s", c.options.Wait, advice)
}
