package fork

import (
	"os"

	"probe/internal/project/store"
)

// maxAnalyses bounds the files in which the PHP side keeps what it has worked out from packages' scripts. A large app needs about a tenth of that.
const maxAnalyses = 8000

// readyAnalyses comes before each job, since the user may remove Probe's state at any time. They only save time, so a failure is no error.
func (h *Host) readyAnalyses() { _ = os.MkdirAll(h.Project.AnalysesDir(), 0o700) }

func (h *Host) trimAnalyses() { store.KeepNewest(h.Project.AnalysesDir(), "*", maxAnalyses) }
