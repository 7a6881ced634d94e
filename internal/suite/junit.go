package suite

import (
	"bytes"
	"encoding/xml"
	"os"
	"path/filepath"

	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/project/tree"
	"probe/internal/tool"
	"probe/results"
)

// JUnitPath is the absolute place of the JUnit report, or empty if none was asked for.
func (r Request) JUnitPath() string { return r.junit }

func (r *Request) resolveJUnit(call *tool.Call) error {
	given := r.Input.JUnit
	if given == "" {
		return nil
	}
	r.junit = project.Absolute(given, call.Cwd)
	if tree.CannotHoldReport(r.junit) {
		return fault.New(fault.Usage, "--junit is %s. Name a file; stdout carries the result.", given)
	}
	if tree.HasContent(r.junit) && !isJUnit(r.junit) {
		return fault.New(fault.Usage, "--junit is %s, which holds something other than a JUnit report. Name another file, or remove it.", given)
	}
	// A report outside the project has no such name.
	r.Settings.Report, _ = call.Project.Relative(r.junit, call.Cwd)
	return nil
}

// isJUnit goes by the root element, since phpunit.xml has a <testsuites> too.
func isJUnit(file string) bool {
	decoder := xml.NewDecoder(bytes.NewReader(tree.Head(file, 4096)))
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

func (r Request) writeJUnit(reports []results.Report) error {
	if r.junit == "" || r.Input.DryRun {
		return nil
	}
	var text bytes.Buffer
	err := results.WriteJUnit(&text, reports)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(r.junit), 0o755)
	}
	if err == nil {
		err = os.WriteFile(r.junit, text.Bytes(), 0o644)
	}
	if err != nil {
		return fault.New(fault.Usage, "--junit cannot be written: %v. Name a file in a folder that you can write to.", err)
	}
	return nil
}
