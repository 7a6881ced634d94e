package worker

import "probe/internal/base/fault"

// Drivers says which extensions could measure coverage, and which are switched on for it.
type Drivers struct {
	PCOV          bool   `json:"pcov"`
	PCOVOn        bool   `json:"pcov_on"`
	PCOVDirectory string `json:"pcov_directory"`
	Xdebug        bool   `json:"xdebug"`
	XdebugOn      bool   `json:"xdebug_on"`
}

// withDriver changes a spec so that its PHP starts with a driver on: the one that a plain run
// would use, or else pcov, or else Xdebug.
func (w *Worker) withDriver(spec Spec, has Drivers) (Spec, error) {
	spec.Coverage = false
	switch {
	case has.XdebugOn && !has.PCOVOn:
	case has.PCOV:
		spec.settings = []string{"pcov.enabled=1"}
		// Left to guess, pcov watches only one of src/, lib/ and app/, whatever <source> says.
		if has.PCOVDirectory == "" {
			spec.settings = append(spec.settings, "pcov.directory="+w.root)
		}
	case has.Xdebug:
		spec.Env = spec.Env.With("XDEBUG_MODE=coverage")
	default:
		return spec, fault.New(fault.NoCoverageDriver, "Coverage needs pcov or Xdebug, and %s loads neither. Install one, or name another PHP in PROBE_PHP.", spec.PHP)
	}
	return spec, nil
}
