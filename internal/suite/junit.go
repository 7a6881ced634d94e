package suite

import (
	"os"
	"path/filepath"
	"strings"

	"probe/internal/fault"
	"probe/results"
)

func (s *session) writeJUnit(reports []results.Report) error {
	if s.junit == "" || s.DryRun {
		return nil
	}
	var text strings.Builder
	err := results.WriteJUnit(&text, reports)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(s.junit), 0o755)
	}
	if err == nil {
		err = os.WriteFile(s.junit, []byte(text.String()), 0o644)
	}
	if err != nil {
		return fault.New(fault.Usage, "--junit cannot be written: %v. Name a file in a folder that you can write to.", err)
	}
	return nil
}
