package project

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"path"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"probe/internal/base/bounded"
	"probe/internal/base/fault"
)

// RunnerConfig is PHPUnit's configuration file. Only PHPUnit interprets it.
type RunnerConfig struct {
	// Path is relative to the root.
	Path string
	Text []byte
	// Includes means that other files are part of it, so that Text does not tell when it changes.
	Includes bool
}

// RunnerConfig finds the configuration as PHPUnit does, in the file or folder given or else in the
// root, and checks that it is well-formed.
func (p Project) RunnerConfig(given string) (RunnerConfig, error) {
	candidates := []string{given}
	if info, err := os.Stat(p.Path(given)); err == nil && info.IsDir() {
		candidates = []string{path.Join(given, "phpunit.xml"), path.Join(given, "phpunit.dist.xml"), path.Join(given, "phpunit.xml.dist")}
	}
	for _, candidate := range candidates {
		text, err := bounded.Written.ReadFile(p.Path(candidate))
		if os.IsNotExist(err) {
			continue
		}
		if err == nil {
			err = wellFormed(text)
		}
		if err != nil {
			return RunnerConfig{}, fault.New(fault.RunnerConfig, "%s cannot be read: %v. Fix it and run again.", candidate, err)
		}
		// Without its zeros, UTF-16 spells the word as other encodings do.
		includes := bytes.Contains(bytes.ReplaceAll(text, []byte{0}, nil), []byte("XInclude"))
		return RunnerConfig{Path: candidate, Text: text, Includes: includes}, nil
	}
	return RunnerConfig{}, fault.New(fault.RunnerConfig,
		"%s is missing, and it says where the tests are. Create it (`phpunit --generate-configuration` or `pest --init`), or name one with --configuration.", candidates[0])
}

var laterVersion = regexp.MustCompile(`^(<\?xml\s+version=.1\.)\d+`)

// errUndecided ends the check of a file that PHPUnit's parser may read, and Go's cannot.
var errUndecided = errors.New("left to PHPUnit")

// wellFormed refuses only what PHPUnit would.
func wellFormed(text []byte) error {
	wide := bytes.Contains(text, []byte{0})
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil || bytes.HasPrefix(bytes.TrimPrefix(text, []byte{0}), []byte("<\x00")) {
		// The latter is UTF-16 without a byte order mark.
		return err
	}
	// PHPUnit reads version 1.1 as 1.0.
	decoder := xml.NewDecoder(bytes.NewReader(laterVersion.ReplaceAll(text, []byte("${1}0"))))
	decoder.CharsetReader = func(name string, input io.Reader) (io.Reader, error) {
		switch encoding, _ := ianaindex.IANA.Encoding(name); {
		case wide:
			return input, nil
		case strings.EqualFold(name, "UTF-16"):
			return nil, errors.New("it is not saved as that, so declare UTF-8")
		case encoding == nil:
			return nil, errUndecided
		default:
			return encoding.NewDecoder().Reader(input), nil
		}
	}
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
		case errors.Is(err, io.EOF) && rooted, errors.Is(err, errUndecided):
			return nil
		case errors.Is(err, io.EOF):
			return errors.New("it has no <phpunit> element")
		case err != nil:
			return err
		}
	}
}
