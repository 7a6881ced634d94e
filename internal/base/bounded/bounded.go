// Package bounded reads input whose size Probe does not control. docs/formats.md lists the limits.
//
// Input is returned whole or refused, never cut. An error has no path, since the caller knows the
// name that the user gave, and completes the sentence "FILE cannot be read: …".
package bounded

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// Limit is the largest size that is taken, in bytes.
type Limit int64

// The limits that several readers share.
const (
	MiB Limit = 1 << 20
	// Written is for a file that a person writes, such as phpunit.xml.
	Written = 16 * MiB
	// Source is for a PHP file that is read only because it is in the project. Its tokens can take 30 times its size.
	Source = 32 * MiB
	// Generated is for a file that grows with the project, such as the file of records.
	Generated = 2048 * MiB
)

// Refusal is the error for input that is too large, or is a pipe, socket or device.
type Refusal string

const errIrregular Refusal = "it is not a regular file"

func (r Refusal) Error() string { return string(r) }

// IsRefusal reports whether the error is one, or wraps one.
func IsRefusal(err error) bool {
	_, refused := errors.AsType[Refusal](err)
	return refused
}

func (l Limit) String() string {
	if l%(1024*MiB) == 0 {
		return fmt.Sprintf("%d GiB", l/(1024*MiB))
	}
	return fmt.Sprintf("%d MiB", l/MiB)
}

// Check refuses a size beyond the limit. A writer calls it so as not to leave a file that cannot be read.
func (l Limit) Check(size int64) error {
	if size > int64(l) {
		return Refusal(fmt.Sprintf("it has %d bytes, and the limit is %s", size, l))
	}
	return nil
}

// ReadFile reads a regular file. It opens nothing else, and nothing that is too large.
func (l Limit) ReadFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, withoutPath(err)
	case info.IsDir():
		return nil, syscall.EISDIR
	case !info.Mode().IsRegular():
		return nil, errIrregular
	case info.Size() > int64(l):
		return nil, l.Check(info.Size())
	}
	// A pipe that has taken the file's place since must not block.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer func() { _ = file.Close() }()
	return l.read(file, info.Size())
}

// ReadFileOrPipe also reads a pipe, as the shell's <(command) gives. It refuses one that nobody writes to, without waiting.
func (l Limit) ReadFileOrPipe(path string) ([]byte, error) {
	if info, err := os.Stat(path); err != nil || info.Mode()&fs.ModeNamedPipe == 0 {
		return l.ReadFile(path)
	}
	pipe, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer func() { _ = pipe.Close() }()
	// Only the opening must not wait. Go does not poll such a pipe on macOS.
	if err := syscall.SetNonblock(int(pipe.Fd()), false); err != nil {
		return nil, err
	}
	text, err := l.Read(pipe)
	if err == nil && len(text) == 0 {
		return nil, errIrregular
	}
	return text, err
}

// Read reads a stream to its end, or until it has passed the limit.
func (l Limit) Read(from io.Reader) ([]byte, error) { return l.read(from, 0) }

func (l Limit) read(from io.Reader, expected int64) ([]byte, error) {
	text := bytes.NewBuffer(make([]byte, 0, expected+bytes.MinRead))
	switch size, err := text.ReadFrom(io.LimitReader(from, int64(l)+1)); {
	case err != nil:
		return nil, withoutPath(err)
	case size > int64(l):
		return nil, Refusal("it has more than the limit of " + l.String())
	}
	return text.Bytes(), nil
}

func withoutPath(err error) error {
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		return withPath.Err
	}
	return err
}
