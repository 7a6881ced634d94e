package schedule

import (
	"time"

	"probe/internal/protocol/task"
	"probe/internal/tool"
	"probe/results"
)

const (
	reportEvery = 50 * time.Millisecond
	// A run with fewer than minThrottled tests reports each one.
	minThrottled = 20
)

// meter turns news from the runners into progress for a person.
type meter struct {
	send   func(tool.Progress)
	slots  int
	repeat int
	units  map[string]*metered
	state  tool.Progress
	// planned and covered are estimates, of all the work and of that which is done.
	planned, covered time.Duration
	began, reported  time.Time
	// shown and detailed have the failures that were sent as a message, and in full.
	shown, detailed map[string]bool
}

// metered is how far one unit has come.
type metered struct {
	estimate, covered time.Duration
	tests, done       int
	// tries counts the reports so far, and before the tests that they held.
	tries, before int
}

func newMeter(plan *Plan, send func(tool.Progress)) *meter {
	m := &meter{
		send: send, repeat: max(1, plan.policy.Retry.Repeat), slots: max(1, min(plan.policy.Slots, len(plan.sizes))),
		units: map[string]*metered{}, began: time.Now(), shown: map[string]bool{}, detailed: map[string]bool{},
	}
	for _, size := range plan.sizes {
		unit := &metered{estimate: size.Duration * time.Duration(m.repeat), tests: plan.tests[size.ID] * m.repeat}
		m.units[size.ID] = unit
		m.planned += unit.estimate
		m.state.Total += unit.tests
	}
	m.report()
	return m
}

func (m *meter) advanced(news task.Progress) {
	if unit := m.units[news.Unit]; unit != nil && unit.tries < m.repeat && unit.before+news.Finished > unit.done {
		m.set(unit, unit.before+news.Finished, max(unit.tests, unit.before+news.Finished))
	}
	m.show(news.Failure)
	if len(m.state.Failures) > 0 || time.Since(m.reported) >= reportEvery || m.state.Total < minThrottled {
		m.report()
	}
}

func (m *meter) answered(report results.Report) {
	// The whole file may answer for a part of it, and has no place of its own here.
	if unit := m.units[report.Unit]; unit != nil {
		unit.tries = min(unit.tries+1, m.repeat)
		unit.before = len(report.Tests) * unit.tries
		m.set(unit, unit.before, len(report.Tests)*m.repeat)
	}
	for _, failure := range report.Failures() {
		m.show(failure.Message)
		if !m.detailed[failure.Message] && failure.Command != "" {
			m.detailed[failure.Message], m.state.Details = true, append(m.state.Details, failure)
		}
	}
	m.report()
}

func (m *meter) show(failure string) {
	if failure != "" && !m.shown[failure] {
		m.shown[failure] = true
		m.state.Failures = append(m.state.Failures, failure)
		m.state.Failed++
	}
}

func (m *meter) set(unit *metered, done, tests int) {
	covered := unit.estimate
	if tests > 0 {
		covered = unit.estimate * time.Duration(done) / time.Duration(tests)
	}
	m.state.Done, m.state.Total, m.covered = m.state.Done+done-unit.done, m.state.Total+tests-unit.tests, m.covered+covered-unit.covered
	unit.done, unit.tests, unit.covered = done, tests, covered
}

// report estimates the time left from the plan at first, and more and more from the pace so far.
func (m *meter) report() {
	m.reported = time.Now()
	if m.planned > 0 {
		share := float64(m.covered) / float64(m.planned)
		byPlan := float64(m.planned-m.covered) / float64(m.slots)
		byPace := float64(m.reported.Sub(m.began)) * (1 - share) / max(share, 1e-9)
		trust := min(1, 4*share)
		m.state.LeftMS = time.Duration(trust*byPace + (1-trust)*byPlan).Milliseconds()
	}
	m.send(m.state)
	m.state.Failures, m.state.Details = nil, nil
}
