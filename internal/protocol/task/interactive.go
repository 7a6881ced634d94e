package task

import "encoding/json"

// Order is one line of JSON from a coordinator to its interactive runner, over their private pipe.
// It is a job, which comes only after the last one is done, or else it cancels the job that is running.
type Order struct {
	Kind    string          `json:"kind,omitempty"`
	Payload json.RawMessage `json:"payload,omitempty"`
	Caller  Caller          `json:"caller,omitzero"`
	Cancel  bool            `json:"cancel,omitempty"`
}

// Reply is one line of JSON from an interactive runner. An empty one only says that it is alive. The runner
// sends such a one when it is ready, before it begins a job, and every second during a job.
type Reply struct {
	Result json.RawMessage `json:"result,omitempty"`
	// Done ends the job. ErrorID and Error are set if it could not be done.
	Done    bool   `json:"done,omitempty"`
	ErrorID string `json:"error_id,omitempty"`
	Error   string `json:"error,omitempty"`
}
