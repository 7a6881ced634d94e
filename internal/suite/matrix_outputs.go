package suite

import (
	"strings"
	"sync"
	"time"

	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/project/tree"
	"probe/internal/suite/matrix"
	"probe/internal/tool"
)

// matrixFileCache has a sniffed for each path, while the file's signature holds.
type matrixFileCache = sync.Map

type sniffed struct {
	signature tree.Signature
	isOutput  bool
}

// isMatrixFile knows a plan or a shard by its content, since a shard's runner cannot note its file
// in the book, and CI may put it anywhere.
func (s *session) isMatrixFile(file string) bool {
	if !strings.HasSuffix(file, matrix.Extension) {
		return false
	}
	path := s.call.Project.Path(file)
	began, signature := time.Now(), tree.Stat(path)
	if old, found := s.matrixFiles.Load(file); found && old.(sniffed).signature == signature {
		return old.(sniffed).isOutput
	}
	isOutput := matrix.IsOutput(path)
	if signature.Predates(began) {
		s.matrixFiles.Store(file, sniffed{signature, isOutput})
	}
	return isOutput
}

// resolveOut checks the file that a plan or a shard is to be written to. It may replace only a file of the same kind.
func resolveOut(call *tool.Call, out, kind string, isOfKind func(path string) bool) (string, error) {
	if out == "" {
		return "", fault.New(fault.Usage, "--out is missing. Name the file to write.")
	}
	path := project.Absolute(out, call.Cwd)
	if tree.CannotHoldReport(path) {
		return "", fault.New(fault.Usage, "--out is %s. Name a file; stdout carries the result.", out)
	}
	if tree.HasContent(path) && !isOfKind(path) {
		return "", fault.New(fault.Usage, "--out is %s, which holds something other than a %s. Name another file, or remove it.", out, kind)
	}
	return path, nil
}
