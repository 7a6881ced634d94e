// Package fork starts one PHP process for a job, and gives an account of it. Every kind of job goes
// through it. It knows what all kinds share: the environment, the fork points, the life of the test
// framework, and what a death means. What a job asks for, and what it makes of the answer, is its own package's.
package fork

import (
	"os"
	"path/filepath"
	"strconv"

	"probe/internal/project"
	"probe/internal/runner/executor/compiled"
	"probe/internal/runner/worker"
)

// Host is the part of a slot that its processes run in: its PHP, its folder and its tokens. It lasts from job to job.
type Host struct {
	Project project.Project
	// Dir is the slot's own folder.
	Dir    string
	Worker *worker.Worker
	// Console is nil unless the slot serves --debug.
	Console *worker.Console

	// token is the slot's UNIQUE_TEST_TOKEN, and number its TEST_TOKEN.
	token, number string
	// viewsKey identifies what the slot's compiled views were made from.
	viewsKey string
	compiled *compiled.Checker
}

// NewHost empties dir. It starts no process.
func NewHost(p project.Project, dir, token string, number int) *Host {
	return &Host{Project: p, Dir: dir, Worker: worker.New(p.Root, dir), token: token, number: strconv.Itoa(number), compiled: compiled.NewChecker(p)}
}

// Close ends the slot's PHP and removes its files.
func (h *Host) Close() {
	h.Worker.Stop()
	h.trimAnalyses()
	_ = os.RemoveAll(h.Dir)
}

// AppVariables keep an app that runs in the slot away from the developer's own caches.
func (h *Host) AppVariables() []string {
	scratch := h.Worker.Scratch()
	return []string{
		"PWD=" + h.Project.Root,
		// The app's own caches hold the development settings, and a job must neither use nor clear them.
		"APP_CONFIG_CACHE=" + filepath.Join(scratch, "config.php"),
		"APP_ROUTES_CACHE=" + filepath.Join(scratch, "routes.php"),
		"APP_EVENTS_CACHE=" + filepath.Join(scratch, "events.php"),
		"VIEW_COMPILED_PATH=" + h.ViewsDir(),
		// laravel/pao would take over the framework's output when an agent is the caller.
		"PAO_DISABLE=1",
	}
}

// TestVariables give the slot its own databases and temporary files, as Laravel's parallel testing does.
func (h *Host) TestVariables() []string {
	return []string{"LARAVEL_PARALLEL_TESTING=1", "TEST_TOKEN=" + h.number, "UNIQUE_TEST_TOKEN=" + h.token, "TMPDIR=" + h.Worker.Temporary()}
}
