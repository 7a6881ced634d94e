package pipeline

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"probe/internal/base/display"
	"probe/internal/base/fault"
	"probe/internal/project"
)

const (
	// A log keeps this much of each end of the output.
	logEnd = 1 << 20
	// shownEnd is how much of the end a failure quotes.
	shownEnd = 1200
)

// LogFolder holds the logs of all steps.
func LogFolder(p project.Project) string { return filepath.Join(p.Home, "pipelines", "logs") }

func logPath(p project.Project, run, step string) string {
	return filepath.Join(LogFolder(p), run+"-"+fileName(step)+".log")
}

func removeLogs(p project.Project, run string) {
	names, _ := fs.Glob(os.DirFS(LogFolder(p)), unsafeInName.ReplaceAllString(run, "_")+"-*.log")
	for _, name := range names {
		_ = os.Remove(filepath.Join(LogFolder(p), name))
	}
}

// log writes the start of the output as it comes, and the end once that is known.
type log struct {
	file    *os.File
	written int
	// end has the latest output, and beyond counts all that came after the start.
	end    []byte
	beyond int
	err    error
}

func openLog(path string) (*log, error) {
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	l := &log{}
	if err == nil {
		_ = os.Remove(path)
		l.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	}
	return l, logError(err)
}

func logError(err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.State, "Probe cannot write a step's log: %v. Free some space, or set PROBE_HOME to a folder that you can write to.", err)
}

func (l *log) Write(text []byte) (int, error) {
	fits := min(len(text), logEnd-l.written)
	_, err := l.file.Write(text[:fits])
	l.written, l.beyond, l.err = l.written+fits, l.beyond+len(text)-fits, cmp.Or(l.err, err)
	l.end = append(l.end, text...)
	if len(l.end) > 2*logEnd {
		l.end = append(l.end[:0], l.end[len(l.end)-logEnd:]...)
	}
	return len(text), nil
}

// tail is the last lines, for a message.
func (l *log) tail() string {
	text := string(l.end[max(0, len(l.end)-shownEnd):])
	if _, whole, found := strings.Cut(text, "\n"); found && len(l.end) > shownEnd && strings.TrimSpace(whole) != "" {
		text = "…\n" + whole
	}
	return Plain(text)
}

func (l *log) close() error {
	var rest []byte
	if l.beyond > logEnd {
		rest = []byte("\n… [cut: a log keeps the first and the last MiB] …\n")
	}
	_, err := l.file.Write(append(rest, l.end[len(l.end)-min(l.beyond, logEnd):]...))
	return logError(cmp.Or(l.err, err, l.file.Close()))
}

var escapes = regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))`)

// Plain is a program's output without its colours and other control codes.
func Plain(output string) string { return display.Printable(escapes.ReplaceAllString(output, "")) }
