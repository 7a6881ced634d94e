package schedule

import (
	"slices"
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
	// counted has the gist of each failure so far, and told the causes of those that were sent.
	counted, told map[string]bool
	// partial has the gists of those that were sent before their file had ended.
	partial   map[string]bool
	namesakes results.Namesakes
	// isExcused holds for a failure in quarantine. If it counts after all, the result has it.
	isExcused func(results.Test) bool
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
		units: map[string]*metered{}, began: time.Now(), namesakes: results.NamesakesIn(plan.wholeUnits()),
		counted: map[string]bool{}, told: map[string]bool{}, partial: map[string]bool{}, isExcused: plan.policy.Quarantine.Excuses,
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
	if news.Failed != nil && !m.isExcused(*news.Failed) {
		for _, failure := range m.namesakes.Qualify(results.Report{Tests: []results.Test{*news.Failed}}).Failures() {
			if m.show(failure) {
				m.partial[failure.Gist()] = true
			}
		}
	}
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
	if slices.ContainsFunc(report.Tests, m.isExcused) {
		report.Tests = slices.DeleteFunc(slices.Clone(report.Tests), m.isExcused)
	}
	for _, failure := range m.namesakes.Qualify(report).Failures() {
		m.show(failure)
		if m.partial[failure.Gist()] {
			delete(m.partial, failure.Gist())
			m.state.Details = append(m.state.Details, failure)
		}
	}
	m.report()
}

// show counts a failure that is new, and sends it if its cause is new too. It reports whether it did.
func (m *meter) show(failure results.Failure) (sent bool) {
	if m.counted[failure.Gist()] {
		return false
	}
	m.counted[failure.Gist()] = true
	m.state.Failed++
	if failure.Cause != "" && m.told[failure.Cause] {
		return false
	}
	m.told[failure.Cause] = true
	m.state.Failures, m.state.Details = append(m.state.Failures, failure.Message), append(m.state.Details, failure)
	return true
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
