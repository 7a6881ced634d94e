package coord

import (
	"cmp"
	"slices"
	"strings"
)

// RunnerStatus describes one runner.
type RunnerStatus struct {
	ID    string `json:"id"`
	PID   int    `json:"pid"`
	Host  string `json:"host,omitempty"`
	Slots int    `json:"slots"`
	// Jobs are those that it is doing now.
	Jobs []JobStatus `json:"jobs"`
	// Unfit says why it took no work from the last run.
	Unfit string `json:"unfit,omitempty"`
}

// JobStatus describes one running job.
type JobStatus struct {
	Run   string `json:"run"`
	ID    string `json:"id"`
	Kind  string `json:"kind"`
	About string `json:"about,omitempty"`

	runner string
}

// Status lists the runners, and counts the jobs that no runner has yet.
func (c *Coordinator) Status() (runners []RunnerStatus, queued int) {
	runners = []RunnerStatus{}
	for _, own := range c.pools() {
		for _, local := range own.Runners() {
			runners = append(runners, RunnerStatus{ID: local.ID, PID: local.PID, Slots: 1})
		}
	}
	running := c.interactiveJobs()
	c.eachRun(func(r *Run) {
		r.mu.Lock()
		defer r.mu.Unlock()
		queued += r.backlog - len(r.running)
		for _, job := range r.running {
			running = append(running, job)
		}
	})
	slices.SortFunc(running, func(a, b JobStatus) int { return cmp.Or(strings.Compare(a.Run, b.Run), strings.Compare(a.ID, b.ID)) })
	for _, remote := range c.queue.Runners() {
		status := RunnerStatus{ID: remote.ID, PID: remote.PID, Host: remote.Host, Slots: remote.Slots, Unfit: remote.Refusal}
		if !strings.Contains(remote.ID, localMark) {
			runners = append(runners, status)
		}
	}
	for i, runner := range runners {
		runners[i].Jobs = slices.DeleteFunc(append([]JobStatus{}, running...), func(job JobStatus) bool {
			id, _, _ := strings.Cut(job.runner, localMark)
			return id != runner.ID
		})
	}
	return runners, queued
}
