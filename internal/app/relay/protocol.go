// Package relay is the probe binary, and what it and the daemon say to each other.
//
// probe knows no command. It sends its command line to the project's daemon, which parses it and draws the answer
// with the code of probe-coord, and it copies what comes back. If no daemon accepts the call, nothing has run and
// nothing was printed, and probe becomes probe-coord.
//
// Each package that this one imports slows every call, so a test lists them.
package relay

import (
	"encoding/binary"
	"errors"
	"io"
	"strconv"
	"strings"
	"time"

	"probe/internal/base/environ"
)

const (
	// CancelWait bounds the wait for the result of a cancelled call.
	CancelWait = 5 * time.Second

	// MaxBody is the size of the largest frame.
	MaxBody = 16 << 20

	version    = "1"
	headerSize = 5
)

// Kind is the first byte of a frame. The length of the body follows in four bytes. No kind can begin a JSON text,
// so frames and JSON requests share the daemon's socket.
type Kind byte

// The frames that probe sends. It cancels its call by ending its side of the connection.
const (
	// Call has a Request, and comes first.
	Call Kind = 0xC0 + iota
	// Resized has the terminal's new width, in digits.
	Resized
	// Input answers WantsInput with the next piece of stdin. It is empty at the end.
	Input
	// InputFailed answers WantsInput with the text of an error.
	InputFailed
)

// The frames that the daemon sends. It declines a call by closing the connection.
const (
	// Accepted comes before anything is run or printed.
	Accepted Kind = 0xD0 + iota
	// AcceptedToLast is Accepted for a call that goes on when its caller leaves.
	AcceptedToLast
	Stdout
	Stderr
	WantsInput
	// Exit has the exit code, in one byte, and comes last.
	Exit
)

// AppendFrame adds a frame to those that are to be written.
func AppendFrame(frames []byte, kind Kind, body []byte) []byte {
	frames = binary.BigEndian.AppendUint32(append(frames, byte(kind)), uint32(len(body)))
	return append(frames, body...)
}

// ReadFrame reads one whole frame.
func ReadFrame(from io.Reader) (Kind, []byte, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(from, header[:]); err != nil {
		return 0, nil, err
	}
	size := binary.BigEndian.Uint32(header[1:])
	if size > MaxBody {
		return 0, nil, errors.New("this is no frame")
	}
	body := make([]byte, size)
	_, err := io.ReadFull(from, body)
	return Kind(header[0]), body, err
}

// Request is a command line, and all that probe-coord would learn from its own process.
type Request struct {
	// Coordinator is the path of the probe-coord that belongs to this probe.
	Coordinator string
	Cwd         string
	Args        []string
	Env         environ.Env
	Umask       int
	Limits      environ.Limits

	StdinIsTerminal, StdoutIsTerminal bool
	// Width is that of the terminal on stdout, or 0.
	Width int
}

// Encode joins the fields with NUL, the one byte that no path, argument or variable can hold.
func (r Request) Encode() []byte {
	fields := []string{
		version, r.Coordinator, r.Cwd, r.Limits.Others, strconv.FormatBool(r.StdinIsTerminal), strconv.FormatBool(r.StdoutIsTerminal),
		strconv.Itoa(r.Umask), strconv.Itoa(r.Limits.OpenFiles), strconv.Itoa(r.Width), strconv.Itoa(len(r.Args)),
	}
	return []byte(strings.Join(append(append(fields, r.Args...), r.Env...), "\x00"))
}

// DecodeRequest reports false for the request of another version.
func DecodeRequest(body []byte) (Request, bool) {
	const numbersAt, argsAt = 6, 10
	fields := strings.Split(string(body), "\x00")
	if len(fields) < argsAt || fields[0] != version {
		return Request{}, false
	}
	r := Request{
		Coordinator: fields[1], Cwd: fields[2], Limits: environ.Limits{Others: fields[3]},
		StdinIsTerminal: fields[4] == "true", StdoutIsTerminal: fields[5] == "true",
	}
	var count int
	for i, number := range []*int{&r.Umask, &r.Limits.OpenFiles, &r.Width, &count} {
		var err error
		*number, err = strconv.Atoi(fields[numbersAt+i])
		if err != nil {
			return Request{}, false
		}
	}
	rest := fields[argsAt:]
	if count < 0 || count > len(rest) {
		return Request{}, false
	}
	r.Args, r.Env = rest[:count:count], rest[count:]
	return r, true
}
