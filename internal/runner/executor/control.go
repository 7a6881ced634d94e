package executor

import "probe/internal/protocol/task"

func (j job) control(request task.Control) error {
	a, err := j.substitute(request.Setup, request.Source, []task.Unit{request.Unit})
	if err == nil && a.firstRed() >= 0 && a.exit.FromPrimer {
		request.Source.Unprimed = true
		a, err = j.substitute(request.Setup, request.Source, []task.Unit{request.Unit})
	}
	if err != nil {
		return err
	}
	s := a.substitution
	answer := task.Controlled{
		Failures: a.reports[0].Failures(), Loaded: s.loaded(), ByPath: request.Source.ByPath, Unprimed: request.Source.Unprimed,
		Blocks: s.blocks, Partial: s.elsewhere, Peak: s.Peak,
	}
	for _, test := range a.tests {
		answer.Tests = append(answer.Tests, task.TestName{ID: test.ID, Title: test.Title()})
	}
	for _, millis := range a.reports[0].Millis {
		answer.Millis += millis
	}
	return j.sink.Result(answer)
}
