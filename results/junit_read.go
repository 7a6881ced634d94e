package results

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

const maxOutput = 8000

// PHPUnit escapes control bytes as references that XML 1.0 forbids.
var forbiddenReference = regexp.MustCompile(`&#(x0*1?[0-9a-fA-F]|0*([0-9]|[12][0-9]|3[01]));`)

var allowedReference = regexp.MustCompile(`^&#(x0*[9aAdD]|0*(9|10|13));$`)

// PHPUnit names the last attempt of a test with #[Retry] by its number.
var attemptSuffix = regexp.MustCompile(` \(attempt \d+ of \d+\)$`)

type junitFault struct {
	Type string `xml:"type,attr"`
	Text string `xml:",chardata"`
}

// junitSkip is empty but for a failure in quarantine.
type junitSkip struct {
	Message string `xml:"message,attr,omitempty"`
	Text    string `xml:",chardata"`
}

type junitCase struct {
	XMLName    xml.Name    `xml:"testcase"`
	Name       string      `xml:"name,attr"`
	File       string      `xml:"file,attr"`
	Line       string      `xml:"line,attr,omitempty"`
	Class      string      `xml:"class,attr,omitempty"`
	ClassName  string      `xml:"classname,attr,omitempty"`
	Assertions string      `xml:"assertions,attr"`
	Time       string      `xml:"time,attr"`
	Failure    *junitFault `xml:"failure"`
	Error      *junitFault `xml:"error"`
	Skipped    *junitSkip  `xml:"skipped"`
	// FlakyFailure and FlakyError are only written.
	FlakyFailure *junitFault `xml:"flakyFailure"`
	FlakyError   *junitFault `xml:"flakyError"`
	Output       string      `xml:"system-out,omitempty"`
}

// Reconcile completes tests, as the live events gave them, from the runner's JUnit report. A test
// that either source calls red is red. It returns the red test cases that match none of the tests.
//
// Cases are matched by class and name, because Pest's file attribute is a label and not a path.
func Reconcile(tests []Test, junit []byte) (unplanned []Test, err error) {
	cases, err := readCases(junit)
	if err != nil {
		return nil, err
	}
	places := map[[2]string][]int{}
	for i, test := range tests {
		if test.Outcome != "" {
			key := [2]string{test.Class, printable(test.Name)}
			places[key] = append(places[key], i)
		}
	}
	for _, c := range cases {
		reported := c.test()
		key := [2]string{c.Class, printable(attemptSuffix.ReplaceAllString(c.Name, ""))}
		if len(places[key]) == 0 {
			if reported.Outcome.Red() {
				unplanned = append(unplanned, reported)
			}
			continue
		}
		test := &tests[places[key][0]]
		places[key] = places[key][1:]
		test.Seconds, test.Output = reported.Seconds, reported.Output
		if reported.Outcome.Red() && !test.Outcome.Red() {
			test.Outcome, test.Fault = reported.Outcome, reported.Fault
		}
	}
	return unplanned, nil
}

func readCases(junit []byte) ([]junitCase, error) {
	clean := forbiddenReference.ReplaceAllFunc([]byte(printable(string(junit))), func(reference []byte) []byte {
		if s := string(reference); allowedReference.MatchString(s) {
			return reference
		}
		return []byte("\uFFFD")
	})
	decoder := xml.NewDecoder(bytes.NewReader(clean))
	var cases []junitCase
	rooted := false
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && rooted {
			return cases, nil
		}
		if err != nil {
			return nil, fmt.Errorf("the JUnit report is not whole: %w", err)
		}
		start, ok := token.(xml.StartElement)
		rooted = rooted || (ok && start.Name.Local == "testsuites")
		if !ok || start.Name.Local != "testcase" {
			continue
		}
		var c junitCase
		if err := decoder.DecodeElement(&c, &start); err != nil {
			return nil, fmt.Errorf("the JUnit report is not whole: %w", err)
		}
		cases = append(cases, c)
	}
}

func (c junitCase) test() Test {
	test := Test{Name: c.Name, Class: c.Class, Outcome: TestPassed, Output: cut(c.Output, maxOutput)}
	if seconds, err := strconv.ParseFloat(c.Time, 64); err == nil && seconds > 0 && seconds < 1e9 {
		test.Seconds = seconds
	}
	switch {
	case c.Failure != nil:
		test.Outcome, test.Fault = TestFailed, c.Failure.fault()
	// PHPUnit 9 writes a risky test as an error, and passes the run.
	case c.Error != nil && !isRisky(c.Error.Type):
		test.Outcome, test.Fault = TestErrored, c.Error.fault()
	case c.Skipped != nil:
		test.Outcome = TestSkipped
	}
	return test
}

func isRisky(class string) bool {
	switch strings.TrimPrefix(class, `PHPUnit\Framework\`) {
	case "RiskyTestError", "OutputError", "UnintentionallyCoveredCodeError", "CoveredCodeNotExecutedException", "MissingCoversAnnotationException":
		return true
	}
	return false
}

func (f junitFault) fault() *Fault {
	return &Fault{Type: f.Type, Message: cutMiddle(f.Text, maxOutput)}
}
