package worker

import (
	"os"
	"path/filepath"
	"strings"
)

const (
	outputTail = 2000
	maxOutput  = 16 << 20
)

// output is PHP's stdout and stderr. It is a file, so that printing never blocks and a process
// that a test left behind holds nothing that the runner waits on.
type output struct{ file *os.File }

func openOutput(path string) (*output, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	return &output{file}, err
}

func (o *output) size() int64 {
	info, err := o.file.Stat()
	if err != nil {
		return 0
	}
	return info.Size()
}

func (o *output) reset() { _ = o.file.Truncate(0) }

// trim keeps a test that prints without end from filling the disk.
func (o *output) trim() {
	if o.size() > maxOutput {
		o.reset()
	}
}

func (o *output) tail() string {
	text := make([]byte, outputTail)
	n, _ := o.file.ReadAt(text, max(0, o.size()-outputTail))
	return string(text[:n])
}

func (o *output) close() { _ = o.file.Close() }

// Printed returns what the last job printed between two offsets. Of more than limit bytes it keeps both ends.
func (w *Worker) Printed(from, to, limit int64) string {
	file, err := os.Open(filepath.Join(w.dir, "output"))
	if err != nil {
		return ""
	}
	o := output{file}
	defer o.close()
	read := func(from, to int64) string {
		text := make([]byte, max(0, to-from))
		n, _ := file.ReadAt(text, from)
		return strings.ToValidUTF8(string(text[:n]), "\uFFFD")
	}
	to = min(to, o.size())
	if to-from > limit {
		return read(from, from+limit/2) + "… [cut] " + read(to-limit/2, to)
	}
	return read(from, to)
}
