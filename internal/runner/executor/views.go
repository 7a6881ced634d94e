package executor

import (
	"os"
	"path/filepath"

	"probe/internal/base/fault"
	"probe/internal/protocol/task"
)

func (s *Slot) views() string { return filepath.Join(s.dir, "views") }

// refreshViews drops the compiled views when a component or directive may have changed, which Blade does not notice.
// Coverage always drops them, since compiling runs the project's directives.
func (s *Slot) refreshViews(setup task.Setup) error {
	if setup.Views != s.viewsOf || setup.Coverage {
		if err := os.RemoveAll(s.views()); err != nil {
			return err
		}
		s.viewsOf = setup.Views
	}
	return os.MkdirAll(filepath.Join(s.views(), "test_"+s.number), 0o700)
}

func viewsError(err error) error {
	return fault.New("state", "A runner cannot write its compiled views: %v. Free some space there.", err)
}
