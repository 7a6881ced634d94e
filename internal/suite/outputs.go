package suite

import (
	"slices"

	"probe/internal/project"
	"probe/internal/record"
)

// isReport reports whether Probe or the plain runner writes the file.
func (s *session) isReport(file string) bool {
	return file == ".phpunit.result.cache" || file == s.ownReport() || slices.Contains(s.book.Outputs, file) || s.isCoveragePage(file) || s.isMatrixFile(file)
}

// ownReport is the call's JUnit file, if that is in the project.
func (s *session) ownReport() string {
	if s.junit == "" {
		return ""
	}
	file, _ := s.call.Project.Relative(s.junit, s.call.Cwd)
	return file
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
