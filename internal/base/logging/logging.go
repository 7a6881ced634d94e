// Package logging makes the loggers. Logs never go to stdout, which carries results.
package logging

import (
	"os"
	"path/filepath"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

const maxLogBytes = 5 << 20

// New logs to a file, or to stderr if that is given.
func New(to *os.File, name string) *zap.Logger {
	format := zap.NewProductionEncoderConfig()
	format.EncodeTime = zapcore.ISO8601TimeEncoder
	return zap.New(zapcore.NewCore(zapcore.NewConsoleEncoder(format), zapcore.Lock(to), zap.InfoLevel)).Named(name)
}

// Path is the log that a project's coordinators and local runners share.
func Path(runtimeDir string) string { return filepath.Join(runtimeDir, "probe.log") }

// Open opens that log for appending, starting it anew if it has grown large.
func Open(runtimeDir string) (*os.File, error) {
	flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND
	if info, err := os.Stat(Path(runtimeDir)); err == nil && info.Size() > maxLogBytes {
		flags |= os.O_TRUNC
	}
	return os.OpenFile(Path(runtimeDir), flags, 0o600)
}
