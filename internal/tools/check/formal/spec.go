package formal

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"probe/internal/base/bounded"
	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/tool"
)

// spec is a specification on disk.
type spec struct {
	// path is absolute, and shown is for messages.
	path, shown, text string
	// scratch is a folder of the call's own.
	scratch string
}

// place names a file that the prover names, from the specification's folder.
func (s spec) place(file string) string {
	if filepath.Base(file) == filepath.Base(s.path) {
		return s.shown
	}
	return project.Absolute(file, filepath.Dir(s.shown))
}

// spec writes a copy of one that is given as code, or whose extension the prover would refuse.
func (in Input) spec(call *tool.Call, b bridge, scratch string) (s spec, err error) {
	s = spec{shown: inline, text: in.Code, scratch: scratch}
	if in.File != "" {
		s.path, s.text, err = readGiven(call, in.File)
		if err != nil {
			return s, err
		}
		s.shown = strings.TrimPrefix(s.path, call.Project.Root+"/")
		if filepath.Ext(s.path) == b.extension {
			return s, nil
		}
	}
	s.path = filepath.Join(scratch, moduleName(s.text)+b.extension)
	return s, os.WriteFile(s.path, []byte(s.text+"\n"), 0o600)
}

func readGiven(call *tool.Call, given string) (path, text string, err error) {
	path = call.Locate(given)
	content, err := bounded.Written.ReadFile(path)
	if err != nil {
		return "", "", fault.New(fault.Usage, "%s cannot be read: %v. Check the path and its permissions.", given, err)
	}
	return path, string(content), nil
}

// blank takes comments out of a text, and keeps its lines.
func blank(text string, comment *regexp.Regexp) string {
	return comment.ReplaceAllStringFunc(text, func(match string) string { return " " + strings.Repeat("\n", strings.Count(match, "\n")) })
}
