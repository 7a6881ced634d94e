package daemon

import (
	"net"
	"slices"
	"sync"
	"time"

	"probe/internal/app/relay"
)

// outbox sends frames in order, and never keeps a run waiting for a caller that reads slowly. It is safe for concurrent use.
type outbox struct {
	conn   net.Conn
	sender sync.WaitGroup

	mu      sync.Mutex
	pending []byte
	sending bool
	// closed means that the caller has gone or has had its last frame.
	closed bool
}

func (o *outbox) add(kind relay.Kind, body []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed {
		return
	}
	o.pending, o.closed = relay.AppendFrame(o.pending, kind, body), kind == relay.Exit
	if !o.sending {
		o.sending = true
		o.sender.Go(o.send)
	}
}

func (o *outbox) send() {
	for frames := o.take(); frames != nil; frames = o.take() {
		if _, err := o.conn.Write(frames); err != nil {
			o.mu.Lock()
			o.pending, o.closed = nil, true
			o.mu.Unlock()
		}
	}
}

// take returns nil when the sender is to end.
func (o *outbox) take() []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	frames := o.pending
	o.pending, o.sending = nil, frames != nil
	return frames
}

// finish returns when the caller has its exit code, or has been too slow to take it.
func (o *outbox) finish(code int) {
	_ = o.conn.SetWriteDeadline(time.Now().Add(writeWait))
	o.add(relay.Exit, []byte{byte(code)})
	o.sender.Wait()
}

// stream is one of the caller's outputs.
type stream struct {
	*outbox
	kind relay.Kind
}

// Write never fails. The caller reports it if its own write does.
func (s stream) Write(text []byte) (int, error) {
	for piece := range slices.Chunk(text, relay.MaxBody) {
		s.add(s.kind, piece)
	}
	return len(text), nil
}
