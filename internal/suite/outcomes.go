package suite

import (
	"context"
	"time"

	"probe/internal/project/tree"
	"probe/internal/record"
	"probe/internal/record/input"
	"probe/internal/suite/outcomes"
	"probe/internal/suite/outcomes/identity"
	"probe/internal/suite/selection"
	"probe/internal/suite/workspace"
)

// IdentifyInputs begins to read what a choice is about to run on, while its tests start. known gives the stored
// records. The result waits for that, and adds what the draft of the run's records knows. It must be called once.
func IdentifyInputs(ctx context.Context, ws *workspace.Workspace, choice selection.Choice, known func() *record.Cache) func(draft *record.Cache) outcomes.Inputs {
	if len(choice.Files) == 0 {
		return func(*record.Cache) outcomes.Inputs { return outcomes.Inputs{} }
	}
	cache, sum := known(), make(chan string, 1)
	go func() { sum <- identity.Of(ctx, ws, cache) }()
	return func(draft *record.Cache) outcomes.Inputs {
		return outcomes.Inputs{Project: <-sum, Reads: identity.ReadsIn(draft, ws)}
	}
}

// knownRecords is empty if they cannot be read, which the call that needs them reports.
func (o *Opened) knownRecords() *record.Cache {
	if o.Records != nil {
		return o.Records.Cache
	}
	stored, err := o.Store.Get()
	if err != nil {
		return &record.Cache{}
	}
	return stored
}

// rememberOutcomes leaves out a run under a debugger, whose user may have decided them.
func rememberOutcomes(opened *Opened, choice selection.Choice, performed Performed, inputs outcomes.Inputs) error {
	ws, outcome := opened.Workspace, performed.Outcome
	if ws.Settings.Debug {
		return nil
	}
	// A test that fails until its runner is given a missing file is not flaky.
	if lacking := opened.lacking(); lacking != "" && inputs.Project != "" {
		inputs.Project = input.Short(tree.Sum(inputs.Project, lacking))
	}
	run := outcomes.Run{
		At: time.Now(), Inputs: inputs, Reports: outcome.Summary.Reports, Exact: choice.Exact, Filtered: ws.Settings.Filters.Narrows(),
		Repeat: opened.Request.Retry.Repeat, NeedsOthers: outcome.NeedsOthers,
	}
	return outcomes.NewStore(ws.Project, ws.Config, opened.Notices.Add).Learn(func() bool { return ws.EditedSince() != "" }, run)
}
