package toolbox

import (
	"context"
	"os"

	"probe/internal/buildinfo"
	"probe/internal/coord"
	"probe/internal/fault"
	"probe/internal/snippet"
	"probe/internal/suite"
	"probe/internal/tool"
	"probe/internal/ui"
	"probe/results"
)

type statusValue struct {
	Running bool   `json:"running"`
	PID     int    `json:"pid,omitempty"`
	Version string `json:"version,omitempty"`
	Socket  string `json:"socket,omitempty"`
	Log     string `json:"log,omitempty"`
	// Broker is where runners on other machines join, and Queue counts the jobs that wait for a runner.
	Broker  string               `json:"broker,omitempty"`
	Queue   int                  `json:"queue"`
	Runners []coord.RunnerStatus `json:"runners"`
	snippet.State
}

type stopValue struct {
	// Stopped is false when no daemon was running.
	Stopped bool `json:"stopped"`
}

func passed(value any) (results.Result, error) {
	return results.Result{Status: results.Passed, Value: value}, nil
}

func (h *Host) status(context.Context, *tool.Call, none) (results.Result, error) {
	if h.daemon == nil {
		return passed(statusValue{Runners: []coord.RunnerStatus{}})
	}
	runners, queued := h.coordinator.Status()
	return passed(statusValue{
		Running: true, PID: os.Getpid(), Version: buildinfo.Version(),
		Socket: h.daemon.Socket(), Log: h.coordinator.LogPath(), Broker: h.Address(), Queue: queued, Runners: runners, State: h.snippets.State(),
	})
}

func (h *Host) stop(context.Context, *tool.Call, none) (results.Result, error) {
	if h.daemon != nil {
		h.daemon.Retire(true)
	}
	return passed(stopValue{Stopped: h.daemon != nil})
}

// cold lets other callers' runs finish, which stop does not.
func (h *Host) cold(_ context.Context, call *tool.Call, _ none) (results.Result, error) {
	stops := h.daemon != nil && !h.daemon.Stays()
	if stops {
		h.daemon.Retire(false)
	} else if h.daemon != nil {
		h.suite.Cool()
	}
	if err := suite.ForgetDiscovery(call.Project); err != nil {
		return results.Result{}, err
	}
	return passed(stopValue{Stopped: stops})
}

func (h *Host) ui(_ context.Context, call *tool.Call, in ui.Input) (results.Result, error) {
	if h.daemon == nil {
		return results.Result{}, fault.New(fault.Usage, "The page is served by the daemon. Run `probe-coord ui` by itself.")
	}
	address, err := h.page.Open(call, in, h.pipelines(), h.daemon.Touch)
	if err != nil {
		return results.Result{}, err
	}
	return passed(map[string]string{"url": address})
}

func version(context.Context, *tool.Call, none) (results.Result, error) {
	return passed(map[string]string{"version": buildinfo.Version()})
}
