package results

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strconv"
	"strings"
)

type junitTotals struct {
	Tests      int    `xml:"tests,attr"`
	Assertions int    `xml:"assertions,attr"`
	Errors     int    `xml:"errors,attr"`
	Failures   int    `xml:"failures,attr"`
	Skipped    int    `xml:"skipped,attr"`
	Time       string `xml:"time,attr"`
	seconds    float64
}

type junitSuite struct {
	XMLName xml.Name `xml:"testsuite"`
	Name    string   `xml:"name,attr"`
	File    string   `xml:"file,attr,omitempty"`
	junitTotals
	Cases   []junitCase
	Remarks string `xml:"system-err,omitempty"`
}

type junitRoot struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTotals
	Suites []*junitSuite
	byFile map[string]*junitSuite
}

// WriteJUnit writes one report with a suite for each file and a case for each test that has a
// verdict. A file that broke outside any test gets an errored case. Issues and faults of the set-up
// are no case in the runner's own report either, and go to a suite's system-err.
func WriteJUnit(w io.Writer, reports []Report) error {
	root := junitRoot{byFile: map[string]*junitSuite{}}
	for _, report := range reports {
		for _, test := range report.Tests {
			if test.Outcome != "" {
				root.addCase(test)
				root.noteFlake(test, report.forgiven())
			}
		}
		for _, problem := range report.Problems {
			root.addProblem(problem)
		}
	}
	root.Time = seconds(root.seconds)

	text, err := xml.MarshalIndent(root, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

func (r *junitRoot) suite(file, class string) *junitSuite {
	if r.byFile[file] == nil {
		r.byFile[file] = &junitSuite{Name: printable(cmp.Or(class, file, "(set-up)")), File: file, junitTotals: junitTotals{Time: seconds(0)}}
		r.Suites = append(r.Suites, r.byFile[file])
	}
	return r.byFile[file]
}

func (r *junitRoot) addCase(test Test) {
	suite := r.suite(test.File, test.Class)
	suite.Cases = append(suite.Cases, test.junit())
	suite.add(test)
	r.add(test)
}

func (r *junitRoot) addProblem(problem Problem) {
	if problem.File != "" && !problem.Issue {
		r.addCase(Test{File: problem.File, Name: "(outside any test)", Outcome: TestErrored, Fault: &problem.Fault})
		return
	}
	suite := r.suite(problem.File, "")
	if line := problem.Fault.failure(problem.Test, "", problem.File).Message + "\n"; !strings.Contains(suite.Remarks, line) {
		suite.Remarks += line
		if !problem.Issue {
			suite.Errors++
			r.Errors++
		}
	}
}

func (t *junitTotals) add(test Test) {
	t.Tests++
	t.Assertions += test.Assertions
	t.seconds += test.Seconds
	t.Time = seconds(t.seconds)
	switch test.junitOutcome() {
	case TestErrored:
		t.Errors++
	case TestFailed:
		t.Failures++
	case TestSkipped:
		t.Skipped++
	case TestPassed:
	}
}

// junitOutcome has a failure in quarantine as a skip, so that a reader of the report comes to the run's verdict.
func (t Test) junitOutcome() Outcome {
	if t.Quarantine != nil {
		return TestSkipped
	}
	return t.Outcome
}

func (t Test) junit() junitCase {
	c := junitCase{
		Name: printable(t.Name), File: t.File, Class: t.Class, ClassName: strings.ReplaceAll(t.Class, `\`, "."),
		Assertions: strconv.Itoa(t.Assertions), Time: seconds(t.Seconds), Output: printable(t.Output),
	}
	if t.Line > 0 {
		c.Line = strconv.Itoa(t.Line)
	}
	fault := t.fault()
	body := &junitFault{Type: fault.Type, Text: printable(strings.TrimSpace(fault.Message + fault.Diff + "\n\n" + strings.Join(fault.Frames, "\n")))}
	switch t.junitOutcome() {
	case TestErrored:
		c.Error = body
	case TestFailed:
		c.Failure = body
	case TestSkipped:
		c.Skipped = &junitSkip{}
		if t.Quarantine != nil {
			c.Skipped = &junitSkip{Message: t.Quarantine.String(), Text: body.Text}
		}
	case TestPassed:
	}
	return c
}

func seconds(s float64) string { return strconv.FormatFloat(s, 'f', 6, 64) }
