package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"probe/internal/app/relay"
	"probe/internal/base/buildinfo"
	"probe/internal/base/environ"
	"probe/internal/project"
	"probe/internal/tool"
	"probe/results"
)

// CommandLine answers a relayed call as probe-coord would, and returns the exit code. It must do nothing
// but read until it has called Accept. If it never does, probe hands the call to probe-coord.
type CommandLine func(ctx context.Context, call *Relayed) int

// Relayed is a call of the probe binary. It stands in for the caller's process.
type Relayed struct {
	relay.Request
	// Stdout and Stderr drop what is written before Accept.
	Stdout, Stderr io.Writer

	server *server
	conn   *net.UnixConn
	frames io.Reader
	outbox outbox
	cancel context.CancelFunc
	reader sync.WaitGroup
	// input has each piece of stdin that was asked for, and is closed when the caller leaves.
	input chan inputPiece
	width atomic.Int64

	accepted bool
	// idle is the caller's setting, once that is known.
	idle *time.Duration
}

type inputPiece struct {
	text []byte
	err  error
}

func (s *server) serveRelayed(ctx context.Context, conn *net.UnixConn, frames io.Reader, request relay.Request) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r := &Relayed{Request: request, server: s, conn: conn, frames: frames, outbox: outbox{conn: conn, closed: true}, cancel: cancel, input: make(chan inputPiece, 1)}
	r.Stdout, r.Stderr = stream{&r.outbox, relay.Stdout}, stream{&r.outbox, relay.Stderr}
	r.width.Store(int64(request.Width))

	code := s.commandLine(ctx, r)
	if r.accepted {
		s.endWork(r.idle)
		r.outbox.finish(code)
	}
	_ = conn.Close()
	r.reader.Wait()
}

// Tools returns the daemon's tools.
func (r *Relayed) Tools() tool.Registry { return r.server.tools }

// Accept takes the call, if this daemon can run the tool just as the caller's probe-coord would have it run.
// A daemon that should retire declines, and leaves it to probe-coord to see to that.
func (r *Relayed) Accept(p project.Project, t tool.Tool) bool {
	if p != r.server.project || !r.fits(t) || !r.server.beginWork() {
		return false
	}
	kind := relay.Accepted
	if t.Lasting {
		kind = relay.AcceptedToLast
	}
	// This one does not go through the outbox. If the daemon died before sending it, the caller would run the call again.
	if _, err := r.conn.Write(relay.AppendFrame(nil, kind, nil)); err != nil {
		r.server.endWork(nil)
		return false
	}
	r.accepted, r.outbox.closed = true, false
	r.reader.Go(func() { r.listen(t.Lasting) })
	return true
}

func (r *Relayed) fits(t tool.Tool) bool {
	s := r.server
	if buildinfo.Of(r.Coordinator, r.Env).ID != s.install.ID || r.Limits.Others != environ.OtherLimits() {
		return false
	}
	// The programs that a portable tool starts inherit these from the daemon.
	return t.Place == tool.Coordinator || (t.Portable && r.Umask == s.umask && r.Env.Get("TMPDIR") == s.env.Get("TMPDIR") && r.Limits == s.limits())
}

// listen takes the caller's frames, and cancels the call when they end, unless it is to last.
func (r *Relayed) listen(lasting bool) {
	defer close(r.input)
	if !lasting {
		defer r.cancel()
	}
	for {
		kind, body, err := relay.ReadFrame(r.frames)
		switch {
		case err != nil:
			return
		case kind == relay.Resized:
			width, _ := strconv.Atoi(string(body))
			r.width.Store(int64(width))
		case len(r.input) > 0:
			// The caller sends input that nobody asked for.
			return
		case kind == relay.InputFailed:
			r.input <- inputPiece{err: errors.New(string(body))}
		case kind == relay.Input && len(body) == 0:
			r.input <- inputPiece{err: io.EOF}
		case kind == relay.Input:
			r.input <- inputPiece{text: body}
		}
	}
}

// Columns is the present width of the caller's terminal.
func (r *Relayed) Columns() int { return int(r.width.Load()) }

// Stdin returns the caller's input.
func (r *Relayed) Stdin() tool.Stdin {
	return tool.Stdin{Reader: &relayedInput{call: r}, IsTerminal: r.StdinIsTerminal}
}

type relayedInput struct {
	call *Relayed
	inputPiece
}

func (in *relayedInput) Read(into []byte) (int, error) {
	if len(in.text) == 0 && in.err == nil {
		in.call.outbox.add(relay.WantsInput, nil)
		piece, open := <-in.call.input
		if !open {
			return 0, context.Canceled
		}
		in.inputPiece = piece
	}
	size := copy(into, in.text)
	in.text = in.text[size:]
	return size, in.err
}

// Run is Ask for a prepared call that was accepted. The input and the result go through JSON, so that they are
// exactly what they would be after a trip over the socket.
func (r *Relayed) Run(ctx context.Context, call *tool.Call, t tool.Tool, input any) (results.Result, error) {
	arguments, err := json.Marshal(input)
	if err == nil {
		input, err = t.Decode(arguments)
	}
	if err != nil {
		return results.Result{}, err
	}
	call.OpenFiles, r.idle = r.Limits.OpenFiles, &call.Config.Idle
	if r.server.stays {
		call.OtherLimits = r.Limits.Others
	}
	if call.Watcher != nil {
		var mute func()
		call.Watcher, mute = mutable(call.Watcher)
		defer mute()
	}
	encoded, err := t.Invoke(ctx, call, input).JSON()
	if err != nil {
		return results.Result{}, err
	}
	return results.Parse(encoded)
}

// mutable wraps a watcher. Once mute has returned it hears nothing more, since late progress would be drawn for ever.
func mutable(watcher func(tool.Progress)) (wrapped func(tool.Progress), mute func()) {
	var mu sync.Mutex
	wrapped = func(progress tool.Progress) {
		mu.Lock()
		defer mu.Unlock()
		if watcher != nil {
			watcher(progress)
		}
	}
	return wrapped, func() {
		mu.Lock()
		defer mu.Unlock()
		watcher = nil
	}
}
