package jobs

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

// Presence is what a runner says of itself, every heartbeat.
type Presence struct {
	ID    string `json:"id"`
	Host  string `json:"host"`
	PID   int    `json:"pid"`
	Slots int    `json:"slots"`
	// Runs has, for each offer that it has weighed, why it takes no work, or nothing if it does.
	Runs map[string]string `json:"runs,omitempty"`
	// Preparing lists the runs that it is weighing for the first time, which takes a while if it has to fetch their files.
	Preparing []string `json:"preparing,omitempty"`
	// Lacks has, for a run that it works for, what Runner.Lacks gives.
	Lacks map[string][]string `json:"lacks,omitempty"`
	// Refusal is why it took no work from the run that it weighed last.
	Refusal string `json:"refusal,omitempty"`
	// Gone is set in a runner's last word.
	Gone bool `json:"gone,omitempty"`
}

// roster is the runners that have been heard lately.
type roster struct {
	mu      sync.Mutex
	sub     *nats.Subscription
	runners map[string]heard
}

type heard struct {
	Presence
	at time.Time
}

// WatchRunners starts to keep the list that Runners gives.
func (q *Queue) WatchRunners() (err error) {
	r := &q.roster
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.sub != nil {
		return nil
	}
	r.runners = map[string]heard{}
	r.sub, err = q.conn.Subscribe(q.subject(subjectPresence), func(msg *nats.Msg) {
		var p Presence
		if json.Unmarshal(msg.Data, &p) != nil {
			return
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.runners[p.ID] = (heard{p, time.Now()})
		if p.Gone {
			delete(r.runners, p.ID)
		}
	})
	return err
}

// Runners lists the project's runners that are within reach, by id.
func (q *Queue) Runners() []Presence {
	r := &q.roster
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.runners, func(_ string, h heard) bool { return time.Since(h.at) > missedBeats*heartbeat })
	runners := make([]Presence, 0, len(r.runners))
	for _, id := range slices.Sorted(maps.Keys(r.runners)) {
		runners = append(runners, r.runners[id].Presence)
	}
	return runners
}
