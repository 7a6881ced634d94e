package suite

import (
	"slices"
	"strings"
	"sync"
	"time"

	"probe/internal/fault"
	"probe/internal/matrix"
	"probe/internal/project"
	"probe/internal/record"
	"probe/internal/tool"
	"probe/internal/tree"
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

// withoutOutputs drops what Probe itself wrote from a list of changed files.
func (s *session) withoutOutputs(files []string) []string {
	return slices.DeleteFunc(files, func(file string) bool { return s.isMatrixFile(file) || (s.book != nil && s.isReport(file)) })
}

// inProject makes absolute paths relative to the project, and drops those outside it.
func inProject(p project.Project, paths ...string) (files []string) {
	for _, path := range paths {
		if file, err := p.Relative(path, p.Root); path != "" && err == nil {
			files = append(files, file)
		}
	}
	return files
}

// noteOutputs puts in the book those of the files that their content does not give away.
func (s *session) noteOutputs(book *record.Book, paths ...string) {
	for _, file := range inProject(s.call.Project, paths...) {
		if !s.isMatrixFile(file) {
			book.NoteOutput(file)
		}
	}
}

// resolveOut checks the file that a plan or a shard is to be written to.
func resolveOut(call *tool.Call, out string) (string, error) {
	if out == "" {
		return "", fault.New(fault.Usage, "--out is missing. Name the file to write.")
	}
	path := project.Absolute(out, call.Cwd)
	if tree.CannotHoldReport(path) {
		return "", fault.New(fault.Usage, "--out is %s. Name a file; stdout carries the result.", out)
	}
	return path, nil
}
