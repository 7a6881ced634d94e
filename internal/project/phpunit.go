package project

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"path"
	"regexp"
	"unicode/utf8"

	"probe/internal/base/bounded"
	"probe/internal/base/charset"
	"probe/internal/base/fault"
)

// FrameworkConfig is PHPUnit's configuration file. Only PHPUnit interprets it.
type FrameworkConfig struct {
	// Path is relative to the root.
	Path string
	// Text is UTF-8, unless the file is in another encoding and has no byte order mark.
	Text []byte
	// Includes means that other files are part of it, so that Text does not tell when it changes.
	Includes bool
}

// FrameworkConfig finds the configuration as PHPUnit does, in the file or folder given or else in the
// root, and checks that it is well-formed.
func (p Project) FrameworkConfig(given string) (FrameworkConfig, error) {
	candidates := []string{given}
	if info, err := os.Stat(p.Path(given)); err == nil && info.IsDir() {
		candidates = frameworkConfigsIn(given)
	}
	for _, candidate := range candidates {
		content, err := bounded.Written.ReadFile(p.Path(candidate))
		if os.IsNotExist(err) {
			continue
		}
		text := charset.ToUTF8(content)
		if err == nil {
			err = wellFormed(text)
		}
		if err != nil {
			return FrameworkConfig{}, fault.New(fault.FrameworkConfig, "%s cannot be read: %v. Fix it and run again.", candidate, err)
		}
		// Text with zeros in it is not UTF-8, and may include anything.
		includes := bytes.Contains(text, []byte{0}) || bytes.Contains(text, []byte("XInclude"))
		return FrameworkConfig{Path: candidate, Text: text, Includes: includes}, nil
	}
	return FrameworkConfig{}, fault.New(fault.FrameworkConfig,
		"%s is missing, and it says where the tests are. Create it (`phpunit --generate-configuration` or `pest --init`), or name one with --configuration.", candidates[0])
}

// IsUsualFrameworkConfig reports whether PHPUnit would choose that file by itself. The path is relative to the root.
func (p Project) IsUsualFrameworkConfig(file string) bool {
	for _, candidate := range frameworkConfigsIn(".") {
		if _, err := os.Stat(p.Path(candidate)); err == nil {
			return candidate == file
		}
	}
	return false
}

// frameworkConfigsIn lists the files that PHPUnit looks for in a folder, in its order.
func frameworkConfigsIn(folder string) []string {
	return []string{path.Join(folder, "phpunit.xml"), path.Join(folder, "phpunit.dist.xml"), path.Join(folder, "phpunit.xml.dist")}
}

var laterVersion = regexp.MustCompile(`^(<\?xml\s+version=.1\.)\d+`)

// isReadable reports whether Go's XML parser can judge the text. Any other is left to PHPUnit, which knows more encodings.
func isReadable(text []byte) bool { return utf8.Valid(text) && !bytes.Contains(text, []byte{0}) }

// wellFormed refuses only what PHPUnit would.
func wellFormed(text []byte) error {
	if !isReadable(text) {
		return nil
	}
	// PHPUnit reads version 1.1 as 1.0.
	decoder := xml.NewDecoder(bytes.NewReader(laterVersion.ReplaceAll(text, []byte("${1}0"))))
	// The text is UTF-8 by now, whatever it declares.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	rooted := false
	for {
		token, err := decoder.Token()
		switch token.(type) {
		case xml.StartElement:
			rooted = true
		case xml.Directive:
			// A document type may declare entities, which this decoder does not expand.
			return nil
		}
		switch {
		case errors.Is(err, io.EOF) && rooted:
			return nil
		case errors.Is(err, io.EOF):
			return errors.New("it has no <phpunit> element")
		case err != nil:
			return err
		}
	}
}
