package plain

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// An Outcome is a test's verdict. A failure and an error are both Red.
type Outcome string

// The outcomes that a JUnit report tells apart.
const (
	Passed  Outcome = "passed"
	Red     Outcome = "red"
	Skipped Outcome = "skipped"
)

// A Test is one case of a JUnit report.
type Test struct {
	// ID is Class::name, with any data set.
	ID      string
	File    string
	Seconds float64
	Outcome Outcome
}

// A Report is the tests of one run.
type Report []Test

// Seconds sums the tests' durations by file.
func (r Report) Seconds() map[string]float64 {
	seconds := map[string]float64{}
	for _, test := range r {
		seconds[test.File] += test.Seconds
	}
	return seconds
}

// Within names each test's file by its path in the project. Pest writes the test's name after it.
func (r Report) Within(root string) Report {
	within := slices.Clone(r)
	for i, test := range r {
		file, _, _ := strings.Cut(test.File, "::")
		within[i].File = strings.TrimPrefix(file, root+"/")
	}
	return within
}

// controlCharacter matches what PHPUnit writes for a control byte in a name or a message, and XML 1.0 forbids.
var controlCharacter = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f]|&#(x0*([0-8bcefBCEF]|1[0-9a-fA-F])|0*([0-8]|1[124-9]|2[0-9]|3[01]));`)

type junitSuite struct {
	File   string       `xml:"file,attr"`
	Suites []junitSuite `xml:"testsuite"`
	Cases  []junitCase  `xml:"testcase"`
}

type junitCase struct {
	Class   string    `xml:"class,attr"`
	Name    string    `xml:"name,attr"`
	File    string    `xml:"file,attr"`
	Seconds float64   `xml:"time,attr"`
	Failure *struct{} `xml:"failure"`
	Skipped *struct{} `xml:"skipped"`
	Error   *struct {
		Type string `xml:"type,attr"`
	} `xml:"error"`
}

// ParseJUnit reads a report of PHPUnit, Pest, ParaTest or Probe. It shares no code with Probe's
// own reader, because it judges that. A report with no test is an error.
func ParseJUnit(data []byte) (Report, error) {
	const replacement = "\uFFFD"
	clean := controlCharacter.ReplaceAll(bytes.ToValidUTF8(data, []byte(replacement)), []byte(replacement))
	var root junitSuite
	if err := xml.Unmarshal(clean, &root); err != nil {
		return nil, fmt.Errorf("reading the JUnit report: %w", err)
	}
	report := root.tests("")
	if len(report) == 0 {
		return nil, errors.New("the JUnit report has no tests")
	}
	return report, nil
}

// tests prefers the enclosing suite's file: an inherited test names the file of its base class.
func (s junitSuite) tests(file string) Report {
	file = cmp.Or(s.File, file)
	var report Report
	for _, c := range s.Cases {
		report = append(report, Test{ID: c.Class + "::" + c.Name, File: cmp.Or(file, c.File), Seconds: c.Seconds, Outcome: c.outcome()})
	}
	for _, child := range s.Suites {
		report = append(report, child.tests(file)...)
	}
	return report
}

func (c junitCase) outcome() Outcome {
	switch {
	// PHPUnit 9 writes a risky test as an error, though it passes.
	case c.Failure != nil, c.Error != nil && !strings.HasSuffix(c.Error.Type, `\RiskyTestError`):
		return Red
	case c.Skipped != nil:
		return Skipped
	}
	return Passed
}
