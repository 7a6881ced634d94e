// Package event declares what the PHP side says while it does a job: one JSON object a line, and one
// type for each kind. A new kind needs a type, and an entry in the table of Decode.
//
// The lines that manage processes (ready, forked, included, primed and exited) belong to package worker.
package event

import (
	"bytes"
	"encoding/json"
	"time"

	quickjson "github.com/segmentio/encoding/json"

	"probe/results"
)

// Event is one of this package's types.
type Event interface {
	// Elapsed is the time from the start of the job to the event.
	Elapsed() time.Duration
}

// Header is what every event has.
type Header struct {
	Micros int64 `json:"us"`
}

// Elapsed implements Event.
func (h Header) Elapsed() time.Duration { return time.Duration(h.Micros) * time.Microsecond }

// WithFault is a part of each event that can describe a fault.
type WithFault struct {
	Detail *results.Fault `json:"detail"`
}

func (w WithFault) fault() *results.Fault { return w.Detail }

// FaultOf returns the fault that an event describes, or nil.
func FaultOf(e Event) *results.Fault {
	if carrier, ok := e.(interface{ fault() *results.Fault }); ok {
		return carrier.fault()
	}
	return nil
}

// decoders has each kind of event, under its name in the line.
var decoders = map[string]func([]byte) (Event, bool){
	"runner":       decode[Framework],
	"unsupported":  decode[Unsupported],
	"bootstrap":    decode[Bootstrap],
	"bootstrapped": decode[Bootstrapped],
	"load":         decode[Load],
	"enter":        decode[Enter],
	"leave":        decode[Leave],
	"problem":      decode[Problem],
	"issue":        decode[Issue],
	"fatal":        decode[Fatal],
	"answer":       decode[Answer],
	"done":         decode[Done],
	"command":      decode[CommandQuestion],

	"plan":     decodeQuickly[Plan],
	"start":    decodeQuickly[Start],
	"attempt":  decode[Attempt],
	"outcome":  decode[Outcome],
	"finish":   decodeQuickly[Finish],
	"remark":   decode[Remark],
	"echoed":   decode[Echoed],
	"snapshot": decode[Snapshot],
	"wrote":    decode[Wrote],

	"prepared": decode[Prepared],
	"image":    decode[Image],
	"declared": decode[Declared],
	"census":   decode[Census],

	"trail": decode[Observed],

	"coverage":   decode[Coverage],
	"unmeasured": decode[Unmeasured],

	"served":      decode[Served],
	"invalid":     decode[Invalid],
	"hit":         decode[Hit],
	"substituted": decode[Substituted],

	"booted":  decode[Booted],
	"snippet": decode[Snippet],
	"loaded":  decode[Loaded],
	"dumped":  decode[Dumped],
}

// Decode reads one line. It reports false for a line that is cut short, which is the last of a
// process that was killed, and for one that is no event.
func Decode(line []byte) (Event, bool) {
	// The PHP side always writes the name first, so a line is parsed only once.
	name, _, _ := bytes.Cut(bytes.TrimPrefix(line, []byte(`{"event":"`)), []byte(`"`))
	decoder, known := decoders[string(name)]
	if !known {
		return nil, false
	}
	return decoder(line)
}

func decode[E Event](line []byte) (Event, bool) {
	var e E
	if json.Unmarshal(line, &e) != nil {
		return nil, false
	}
	return e, true
}

// decodeQuickly is for the events that every test adds to. It gives what decode gives, in a fraction of the time.
func decodeQuickly[E Event](line []byte) (Event, bool) {
	var e E
	if quickjson.Unmarshal(line, &e) != nil {
		return nil, false
	}
	return e, true
}
