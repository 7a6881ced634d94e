package runner

import (
	"encoding/json"
	"errors"
	"io"

	"probe/internal/protocol/task"
)

// supervisor is the coordinator that started this runner, at the other end of two pipes.
type supervisor struct {
	to      *json.Encoder
	answers chan *task.Caller
}

// supervisedBy calls gone when the coordinator closes its pipe or dies. Its reader lives as long as the process.
func supervisedBy(from io.Reader, to io.Writer, gone func()) *supervisor {
	s := &supervisor{to: json.NewEncoder(to), answers: make(chan *task.Caller, 1)}
	go func() {
		defer close(s.answers)
		defer gone()
		for lines := json.NewDecoder(from); ; {
			var caller *task.Caller
			if lines.Decode(&caller) != nil {
				return
			}
			s.answers <- caller
		}
	}()
	return s
}

func (s *supervisor) say(message task.Supervision) error { return s.to.Encode(message) }

func (s *supervisor) callerOf(run string) (task.Caller, error) {
	if err := s.say(task.Supervision{CallerOf: run}); err != nil {
		return task.Caller{}, err
	}
	caller := <-s.answers
	if caller == nil {
		return task.Caller{}, errors.New("the run has ended")
	}
	return *caller, nil
}
