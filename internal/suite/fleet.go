package suite

import (
	"probe/internal/protocol/checkout"
	"probe/internal/runner/worker"
)

// admitRunners says what code a runner on another machine must have.
func (s *session) admitRunners() error {
	if s.shared == nil {
		return nil
	}
	// A store that cannot be read is reported by the call that needs it.
	book, _ := s.bookDocument().Read()
	reader := s.checkoutReader()
	manifest := reader.Describe(s.snapshot, s.toolchain, s.config.Path, append(book.Outputs, s.ownReport())...)
	return s.shared.Admit(manifest, func() error { return reader.CompareCode(manifest) })
}

// noticeRefusals tells of runners that stood by, though the run did without them.
func (s *session) noticeRefusals() {
	if s.shared != nil {
		s.notice(s.shared.Refusals())
	}
}

func (s *session) checkoutReader() *checkout.Reader {
	return checkout.NewReader(s.call.Project, s.scanner, worker.SourceHash)
}
