package suite

import (
	"time"

	"probe/internal/base/bounded"
	"probe/internal/project"
	"probe/internal/suite/quarantine"
	"probe/internal/tool"
)

// maxSearchedSource bounds a test file in which a quarantined test's name is looked for.
const maxSearchedSource = 16 * bounded.MiB

// resolveQuarantine leaves the quarantine aside in the two calls that are made to see a failure. They also
// could not show that it hides nothing: one runs each test once, and the other gives up a file's remaining repeats.
func (r *Request) resolveQuarantine(call *tool.Call) (err error) {
	if r.Settings.Debug || (r.Retry.Bail && r.Retry.Repeat > 1) {
		return nil
	}
	r.Quarantine, err = quarantine.Read(call.Project.Root, time.Now())
	return err
}

// QuarantineNotices says what the run shows to be wrong with the quarantine's entries.
func (c Conclusion) QuarantineNotices(p project.Project) []string {
	in := c.Request.Input
	return c.Request.Quarantine.Among(c.Catalog.Paths()).Notices(quarantine.Run{
		Summary: c.Run.Summary, Catalog: c.Catalog,
		Narrowed: c.Request.Settings.Filters.Narrows() || c.Choice.Exact != nil || len(in.Testsuite) > 0 || !c.Request.hasDefaultConfiguration(p),
		Text: func(file string) string {
			text, _ := maxSearchedSource.ReadFile(p.Path(file))
			return string(text)
		},
	})
}

// hasDefaultConfiguration reports whether the call has the test suites that a call with no flags has.
func (r Request) hasDefaultConfiguration(p project.Project) bool {
	if r.Input.Configuration == "" {
		return true
	}
	byDefault, err := p.FrameworkConfig(".")
	return err == nil && byDefault.Path == r.Settings.Configuration.Path
}
