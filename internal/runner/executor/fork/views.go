package fork

import (
	"errors"
	"os"
	"path/filepath"

	"probe/internal/base/fault"
	"probe/internal/protocol/task"
)

// ViewsDir has the slot's compiled views.
func (h *Host) ViewsDir() string { return filepath.Join(h.Dir, "views") }

// DropViews empties the slot's compiled views.
func (h *Host) DropViews() error {
	return viewsError(errors.Join(os.RemoveAll(h.ViewsDir()), os.MkdirAll(h.ViewsDir(), 0o700)))
}

// refreshViews drops the compiled views when a component or directive may have changed, which Blade does not notice.
// Coverage always drops them, since compiling runs the project's directives.
func (h *Host) refreshViews(setup task.Setup) error {
	if setup.Views != h.viewsKey || setup.Coverage {
		if err := os.RemoveAll(h.ViewsDir()); err != nil {
			return viewsError(err)
		}
		h.viewsKey = setup.Views
	}
	return viewsError(os.MkdirAll(filepath.Join(h.ViewsDir(), "test_"+h.number), 0o700))
}

func viewsError(err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.State, "A runner cannot write its compiled views: %v. Free some space there.", err)
}
