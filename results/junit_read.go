package results

import (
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
	cases, err := readCases(junit, len(tests))
	if err != nil {
		return nil, err
	}
	waiting := queueByName(tests)
	for _, c := range cases {
		place, planned := waiting.take(caseName{c.class, printable(withoutAttempt(c.name))})
		if !planned {
			if c.outcome.Red() {
				unplanned = append(unplanned, Test{Name: c.name, Class: c.class, Outcome: c.outcome, Seconds: c.seconds, Output: c.output, Fault: c.fault})
			}
			continue
		}
		test := &tests[place]
		test.Seconds, test.Output = c.seconds, c.output
		if c.outcome.Red() && !test.Outcome.Red() {
			test.Outcome, test.Fault = c.outcome, c.fault
		}
	}
	return unplanned, nil
}

type caseName struct{ class, name string }

// nameQueues has, for each name, the places of the tests that have an outcome and no test case yet.
type nameQueues struct {
	// first has the earliest place, and next the one after each. Both count from 1, so that 0 is none.
	first map[caseName]int
	next  []int
}

func queueByName(tests []Test) nameQueues {
	queues := nameQueues{make(map[caseName]int, len(tests)), make([]int, len(tests))}
	for i := len(tests) - 1; i >= 0; i-- {
		if test := &tests[i]; test.Outcome != "" {
			name := caseName{test.Class, printable(test.Name)}
			queues.next[i], queues.first[name] = queues.first[name], i+1
		}
	}
	return queues
}

func (q nameQueues) take(name caseName) (place int, found bool) {
	place = q.first[name] - 1
	if place < 0 {
		return 0, false
	}
	q.first[name] = q.next[place]
	return place, true
}

func withoutAttempt(name string) string {
	if !strings.HasSuffix(name, ")") {
		return name
	}
	return attemptSuffix.ReplaceAllString(name, "")
}

// reportedCase is what a report says of one test.
type reportedCase struct {
	caseName
	outcome Outcome
	seconds float64
	output  string
	fault   *Fault
}

// readCases returns every test case of a whole report. expected is only a guess at their number.
func readCases(junit []byte, expected int) ([]reportedCase, error) {
	clean := printable(string(junit))
	if strings.Contains(clean, "&#") {
		clean = forbiddenReference.ReplaceAllStringFunc(clean, func(reference string) string {
			if allowedReference.MatchString(reference) {
				return reference
			}
			return "\uFFFD"
		})
	}
	decoder := xml.NewDecoder(strings.NewReader(clean))
	cases := make([]reportedCase, 0, expected)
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
		c, err := readCase(decoder, start)
		if err != nil {
			return nil, fmt.Errorf("the JUnit report is not whole: %w", err)
		}
		cases = append(cases, c.reported())
	}
}

// readCase reads to the end of a test case. Most have only attributes, which DecodeElement would take much longer over.
func readCase(decoder *xml.Decoder, start xml.StartElement) (c junitCase, err error) {
	for _, attribute := range start.Attr {
		switch attribute.Name.Local {
		case "name":
			c.Name = attribute.Value
		case "class":
			c.Class = attribute.Value
		case "time":
			c.Time = attribute.Value
		}
	}
	for {
		token, err := decoder.Token()
		if err != nil {
			return c, err
		}
		switch token := token.(type) {
		case xml.EndElement:
			return c, nil
		case xml.StartElement:
			if c, err = withChild(c, decoder, token); err != nil {
				return c, err
			}
		}
	}
}

func withChild(c junitCase, decoder *xml.Decoder, child xml.StartElement) (_ junitCase, err error) {
	switch child.Name.Local {
	case "failure":
		err = decoder.DecodeElement(&c.Failure, &child)
	case "error":
		err = decoder.DecodeElement(&c.Error, &child)
	case "skipped":
		err = decoder.DecodeElement(&c.Skipped, &child)
	case "system-out":
		err = decoder.DecodeElement(&c.Output, &child)
	default:
		err = decoder.Skip()
	}
	return c, err
}

func (c junitCase) reported() reportedCase {
	test := reportedCase{caseName: caseName{c.Class, c.Name}, outcome: TestPassed, output: cut(c.Output, maxOutput)}
	if seconds, err := strconv.ParseFloat(c.Time, 64); err == nil && seconds > 0 && seconds < 1e9 {
		test.seconds = seconds
	}
	switch {
	case c.Failure != nil:
		test.outcome, test.fault = TestFailed, c.Failure.fault()
	// PHPUnit 9 writes a risky test as an error, and passes the run.
	case c.Error != nil && !isRisky(c.Error.Type):
		test.outcome, test.fault = TestErrored, c.Error.fault()
	case c.Skipped != nil:
		test.outcome = TestSkipped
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
