package schedule

import (
	"slices"

	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/suite/history"
)

// maxOrderChecks bounds the batches that one run repeats to explain its failures.
const maxOrderChecks = 3

// OrderCheck lets a run find out whether a red unit passes after the files that it last passed after.
type OrderCheck struct {
	// Setup neither records nor measures.
	Setup task.Setup
	// AllUnits gives those of the whole suite.
	AllUnits func() []task.Unit
}

// needsOthers finds the red units that pass after other files. It changes no verdict.
func (c *OrderCheck) needsOthers(dispatcher dispatch.Dispatcher, red []string, forecast history.Forecast) (map[string]bool, error) {
	found := map[string]bool{}
	for _, id := range red {
		if expected := forecast[id]; expected.Past.After == "" || !expected.SameCode || len(found) == maxOrderChecks {
			continue
		}
		batch := c.lastGreenBatch(id, forecast)
		if len(batch) == 0 {
			continue
		}
		passes, err := c.passesLast(dispatcher, batch)
		if err != nil {
			return found, err
		}
		found[id] = passes
	}
	return found, nil
}

// lastGreenBatch gives the units up to this one of the fork in which it last passed.
func (c *OrderCheck) lastGreenBatch(id string, forecast history.Forecast) (batch []task.Unit) {
	units := map[string]task.Unit{}
	for _, unit := range c.AllUnits() {
		units[unit.ID] = unit
	}
	for ; units[id].ID != ""; id = forecast[id].Past.After {
		batch = append(batch, units[id])
		delete(units, id)
	}
	slices.Reverse(batch)
	return batch
}

// passesLast runs the units in one fork, and reports whether the last passed after the others.
func (c *OrderCheck) passesLast(dispatcher dispatch.Dispatcher, batch []task.Unit) (passes bool, err error) {
	work := dispatch.Work{Kind: task.KindTests, Payload: task.Tests{Setup: c.Setup, Units: batch, Together: true}, About: about(batch)}
	err = dispatcher.Dispatch([]dispatch.Work{dispatch.Inquiry(dispatcher, work, func(given task.Recorded) error {
		passes = passes || (given.Unit == batch[len(batch)-1].ID && given.After != "")
		return nil
	})})
	return passes, err
}
