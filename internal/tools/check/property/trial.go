package property

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"probe/internal/base/display"
	"probe/internal/tools/snippet"
	"probe/internal/tools/snippet/literal"
	"probe/results"
)

type trial struct {
	script    snippet.Script
	variables shape
}

// run is nil if the property holds.
func (t trial) run(ctx context.Context, given literal.Map) (*results.Failure, error) {
	result, err := t.script.Run(ctx, given)
	if err != nil {
		return nil, err
	}
	if result.Status != results.Passed {
		result.Failures[0].ID = ""
		return &result.Failures[0], nil
	}
	switch returned, _ := result.Value.(json.RawMessage); string(returned) {
	case "true":
		return nil, nil
	case "false":
		return &results.Failure{Message: "the property is false"}, nil
	default:
		return &results.Failure{Type: "NotBoolean", Message: fmt.Sprintf("the property returned %s, and must return true", cmp.Or(display.Printable(string(returned)), "nothing"))}, nil
	}
}

// shrink returns the simplest case that it finds to fail in the same way, and updates the failure to that case's.
func (t trial) shrink(ctx context.Context, given literal.Map, failure *results.Failure, steps *int) literal.Map {
	tried := map[string]bool{literal.Of(given): true}
	// Each try at a case that hangs would take the whole limit.
	for going := failure.Type != "Timeout"; going; {
		going = false
		for simpler := range t.variables.shrink(given) {
			if tried[literal.Of(simpler)] {
				continue
			}
			tried[literal.Of(simpler)] = true
			again, err := t.run(ctx, simpler.(literal.Map))
			if err != nil || len(tried) > maxShrinkTries {
				break
			}
			if again != nil && again.Type == failure.Type {
				given, *failure, going = simpler.(literal.Map), *again, true
				*steps++
				break
			}
		}
	}
	return given
}
