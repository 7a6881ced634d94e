package suite

import (
	"probe/internal/base/buildinfo"
	"probe/internal/base/fault"
	"probe/internal/coord"
	"probe/results"
)

// withCoverage adds merge's coverage flags to an input.
func (in MergeInput) withCoverage(run Input) Input {
	run.CoverageClover, run.CoverageHTML, run.Min = in.CoverageClover, in.CoverageHTML, in.Min
	return run
}

// cover starts one runner, since it is the project's own PHPUnit that joins the shards' coverage.
func (m *merger) cover(summary *results.Summary) error {
	if !m.ReportsCoverage() {
		return nil
	}
	m.runners = 1
	// The plan's paths are the root's, wherever this was started.
	m.Configuration = m.call.Project.Path(m.Configuration)
	if err := m.resolveToolchain(m.call); err != nil {
		return err
	}
	if err := m.checkoutReader().CompareCode(m.plan.Checkout); err != nil {
		return fault.New(fault.Unfit, "Coverage is reported on the plan's code, and this checkout differs: %v. Check out the same commit and install the same packages.", err)
	}
	if err := m.noteCoverage(); err != nil {
		return err
	}
	install, err := buildinfo.Current()
	if err == nil {
		err = install.CheckRunner()
	}
	if err != nil {
		return err
	}
	coordinator, err := coord.Start(m.ctx, m.call.Project, install, coord.Options{})
	if err != nil {
		return err
	}
	defer coordinator.Stop()
	run, err := coordinator.Begin(m.ctx, m.call.RunID, m.caller, m.runners)
	if err != nil {
		return err
	}
	defer run.End()
	m.run = run
	return m.execution.cover(summary)
}
