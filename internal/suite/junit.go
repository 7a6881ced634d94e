package suite

import (
	"bytes"
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"

	"probe/internal/base/fault"
	"probe/internal/project/tree"
	"probe/results"
)

// isJUnit goes by the root element, since phpunit.xml has a <testsuites> too.
func isJUnit(path string) bool {
	decoder := xml.NewDecoder(bytes.NewReader(tree.Head(path, 4096)))
	for {
		token, err := decoder.Token()
		if err != nil {
			return false
		}
		switch token := token.(type) {
		case xml.StartElement:
			return token.Name.Local == "testsuites"
		case xml.CharData:
			if len(bytes.TrimSpace(token)) > 0 {
				return false
			}
		}
	}
}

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
