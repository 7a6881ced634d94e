package tool

import (
	"context"
	"math"
	"slices"
	"time"

	"probe/internal/base/fault"
	"probe/internal/project/config"
	"probe/internal/tool/lastrun"
	"probe/results"
)

// Prepare reads the settings that the tool needs.
func (t Tool) Prepare(call *Call) (err error) {
	call.Config.MaxFailures = math.MaxInt
	if t.Place == Coordinator || t.Configured {
		call.Config, err = config.Load(call.Project.Root, call.Env)
	}
	return err
}

// Invoke runs a prepared call to its result: timed, recorded, and in the form that callers get.
func (t Tool) Invoke(ctx context.Context, call *Call, input any) results.Result {
	began := time.Now()
	call.RunID = lastrun.NewID()
	call.RunAs(t.Name, input)
	result, err := t.run(ctx, call, input)
	if err != nil {
		result = fault.Result(err)
	}
	if t.Recorded && !call.forgotten && (err == nil || fault.From(err).ID != fault.Usage) {
		// A mistyped filter must not hide the failures of the run before it.
		result = record(call, result, err == nil || fault.From(err).ID != fault.NoTests)
	}
	if !t.Detailed || result.Failures == nil {
		result = result.Limit(call.Config.MaxFailures)
	}
	result.DurationMS = time.Since(began).Milliseconds()
	return result
}

// record stores the run. If it cannot, get_failures would speak of an older run, so that is an error too.
func record(call *Call, result results.Result, last bool) results.Result {
	err := call.Project.EnsureHome()
	if err == nil {
		err = call.Runs().Add(lastrun.Record{
			ID: call.RunID, Tool: call.tool, Status: result.Status, Failures: slices.Concat(result.Failures, result.Forgiven),
			Retry: call.retry, Aside: !last, Throwaway: call.throwaway,
		})
	}
	switch {
	case err != nil && result.Status != results.Error:
		result.Status, result.Failures = results.Error, append(fault.Result(err).Failures, result.Failures...)
	case err == nil && (result.Status != results.Passed || len(result.Forgiven) > 0):
		result.Run = call.RunID
	}
	return result
}
