package tree

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/zeebo/xxh3"
	"golang.org/x/sys/unix"
)

// descriptor is an open file. Unlike an os.File it is not offered to the poller, which takes more
// system calls than reading a source file does.
type descriptor int

// open opens a path that is absolute, or relative to the folder dir.
func open(dir descriptor, path string, flags int) (descriptor, error) {
	for {
		fd, err := unix.Openat(int(dir), path, unix.O_RDONLY|unix.O_CLOEXEC|flags, 0)
		if !errors.Is(err, unix.EINTR) {
			return descriptor(fd), err
		}
	}
}

func (d descriptor) close() { _ = unix.Close(int(d)) }

func (d descriptor) Read(buffer []byte) (int, error) {
	for {
		n, err := unix.Read(int(d), buffer)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return 0, err
		case n == 0 && len(buffer) > 0:
			return 0, io.EOF
		default:
			return n, nil
		}
	}
}

// ReadFile replaces the buffer's content with that of the file at an absolute path.
func ReadFile(path string, into *bytes.Buffer) error {
	file, err := open(unix.AT_FDCWD, path, 0)
	if err != nil {
		return err
	}
	defer file.close()
	into.Reset()
	_, err = into.ReadFrom(file)
	return err
}

// HashFile hashes the file at an absolute path.
func HashFile(path string) Hash { return hashAt(unix.AT_FDCWD, path) }

func hashAt(dir descriptor, path string) Hash {
	file, err := open(dir, path, 0)
	if err != nil {
		return ""
	}
	defer file.close()
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	n, err := io.ReadFull(file, buffer[:])
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return HashBytes(buffer[:n])
	}
	if err != nil {
		return ""
	}
	hasher := xxh3.New()
	_, _ = hasher.Write(buffer[:n])
	if _, err := io.CopyBuffer(hasher, file, buffer[:]); err != nil {
		return ""
	}
	return encode(hasher.Sum128())
}

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}
