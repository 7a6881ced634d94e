package project

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"path"

	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"probe/internal/bounded"
	"probe/internal/fault"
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
		return RunnerConfig{Path: candidate, Text: text, Includes: bytes.Contains(text, []byte("XInclude"))}, nil
	}
	return RunnerConfig{}, fault.New(fault.RunnerConfig,
		"%s is missing, and it says where the tests are. Create it (`phpunit --generate-configuration` or `pest --init`), or name one with --configuration.", candidates[0])
}

func wellFormed(text []byte) error {
	decoder := xml.NewDecoder(transform.NewReader(bytes.NewReader(text), unicode.BOMOverride(transform.Nop)))
	decoder.CharsetReader = func(name string, input io.Reader) (io.Reader, error) {
		// UTF-16 was decoded by its byte order mark, and PHPUnit will judge a name unknown here.
		if encoding, _ := ianaindex.IANA.Encoding(name); encoding != nil && !bytes.Contains(text, []byte{0}) {
			return encoding.NewDecoder().Reader(input), nil
		}
		return input, nil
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
		case errors.Is(err, io.EOF) && rooted:
			return nil
		case errors.Is(err, io.EOF):
			return errors.New("it has no <phpunit> element")
		case err != nil:
			return err
		}
	}
}
