package term

import (
	"encoding/json"
	"fmt"

	"probe/internal/coord"
	"probe/internal/protocol/task"
	"probe/internal/suite"
	"probe/internal/tools/doctor"
	"probe/internal/tools/snippet"
	"probe/results"
)

// value has what the tools' values may hold.
type value struct {
	suite.Value
	task.Pruned
	Checks       []doctor.Check       `json:"checks"`
	Total        int                  `json:"total"`
	Running      bool                 `json:"running"`
	Stopped      bool                 `json:"stopped"`
	PID          int                  `json:"pid"`
	Runners      []coord.RunnerStatus `json:"runners"`
	Broker       string               `json:"broker"`
	Queue        int                  `json:"queue"`
	Log          string               `json:"log"`
	URL          string               `json:"url"`
	Version      string               `json:"version"`
	MigrateError string               `json:"migrate_error"`
}

// Finish removes the progress and shows the result of a command.
func (s *Screen) Finish(command string, result results.Result) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.halt()
	if s.pipeline(command, result) {
		return s.err
	}
	var v value
	encoded, err := json.Marshal(result.Value)
	if err != nil {
		return fmt.Errorf("the value of %s cannot be shown", command)
	}

	switch foreign := json.Unmarshal(encoded, &v) != nil; {
	case command == "explain" && result.Status == results.Passed:
		s.explanation(decoded[suite.Explanation](encoded))
	case command == "plan" && result.Status == results.Passed:
		s.plan(decoded[suite.PlanValue](encoded))
	case s.mutation(command, result, encoded), s.check(command, result, encoded):
	case foreign, command == snippet.Name, command == "benchmark", command == "rerun_failed" && result.Rerun == nil && v.Selection == "":
		s.plainValue(result, encoded)
	case v.Checks != nil:
		s.diagnosis(v.Checks)
	case command == "get_failures" && result.Value != nil:
		s.detail(result, v.Total)
	case v.Selection != "":
		s.failures(result)
		s.suite(result, v.Value)
	case result.Status != results.Passed:
		s.failures(result)
	default:
		s.upkeep(command, v)
	}
	return s.err
}

// decoded leaves empty what the value does not have.
func decoded[T any](encoded []byte) (value T) {
	_ = json.Unmarshal(encoded, &value)
	return value
}
