package results

import (
	"bytes"
	"encoding/xml"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

const (
	classicClass = `Tests\Feature\Lab\ClassicTest`
	shapesClass  = `Tests\Feature\Lab\ShapesTest`
)

// samples are reports that the real runners wrote.
var samples = []struct {
	file, class, fails, errors, echoes string
	red                                int
}{
	{"phpunit12-shapes.xml", classicClass, `test_dataset with data set "two"`, "test_errors", "test_echo", 3},
	{"pest4-classic-class.xml", classicClass, `Dataset with data set "two"`, "Errors", "Echo", 3},
	{"pest3-shapes.xml", shapesClass, `it has a dataset with data set "(2)"`, "it errors", "it echoes", 5},
	{"pest4-shapes.xml", shapesClass, `it has a named dataset with data set "dataset "two "q"""`, "it errors", "it echoes", 5},
}

func sample(t testing.TB, file string) []byte {
	t.Helper()
	text, err := os.ReadFile("testdata/" + file)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestReconcileWithRealReports(t *testing.T) {
	for _, s := range samples {
		t.Run(s.file, func(t *testing.T) {
			tests := []Test{
				{Class: s.class, Name: s.fails, Outcome: TestPassed},
				{Class: s.class, Name: s.errors, Outcome: TestErrored, Fault: &Fault{Message: "live"}},
				{Class: s.class, Name: s.echoes, Outcome: TestFailed},
				{Class: "Other", Name: s.fails, Outcome: TestPassed},
			}
			unplanned, err := Reconcile(tests, sample(t, s.file))
			if err != nil || len(unplanned) != s.red-2 {
				t.Fatalf("unplanned = %+v, %v", unplanned, err)
			}
			if got := tests[0]; got.Outcome != TestFailed || !strings.Contains(got.fault().Message, "2 is identical to 1") {
				t.Errorf("red in the report only: %+v", got)
			}
			if got := tests[1]; got.Fault.Message != "live" || got.Seconds <= 0 {
				t.Errorf("red in both: %+v", got)
			}
			if got := tests[2]; got.Outcome != TestFailed || (got.Output != "hello" && s.file != "pest3-shapes.xml") {
				t.Errorf("red in the events only: %+v", got)
			}
			if got := tests[3]; got.Outcome != TestPassed {
				t.Errorf("the same name in another class: %+v", got)
			}
		})
	}
}

func TestReconcileRefusesEveryTruncatedReport(t *testing.T) {
	whole := bytes.TrimSpace(sample(t, samples[0].file))
	for end := len(whole) - 1; end >= 0; end -= 13 {
		if _, err := Reconcile(nil, whole[:end]); err == nil {
			t.Fatalf("the first %d bytes passed for a whole report", end)
		}
	}
}

func TestReconcileReadsOddCases(t *testing.T) {
	for body, want := range map[string]Outcome{
		"<failure>&#0;&#27;&#x1F; \x00\xff</failure>":      TestFailed,
		`<error type="PHPUnit\Framework\RiskyTestError"/>`: TestPassed,
		`<error type="App\RiskyTestError"/>`:               TestErrored,
	} {
		tests := []Test{{Name: "a\x01", Outcome: TestPassed}}
		_, err := Reconcile(tests, []byte(`<testsuites><testcase name="a&#1;" time="NaN">`+body+`</testcase></testsuites>`))
		if err != nil || tests[0].Outcome != want || tests[0].Seconds != 0 {
			t.Errorf("%q: %+v, %v, want %s", body, tests[0], err, want)
		}
	}
}

func TestReconcileMatchesNamesakesInOrder(t *testing.T) {
	tests := []Test{{Name: "a", Outcome: TestPassed}, {Name: "a"}, {Name: "a", Outcome: TestPassed}}
	unplanned, err := Reconcile(tests, []byte(`<testsuites><testcase name="a"/>`+
		`<testcase name="a (attempt 2 of 2)"><properties><error/></properties><failure/></testcase>`+
		`<testcase name="a"><error/></testcase></testsuites>`))
	got := []Outcome{tests[0].Outcome, tests[1].Outcome, tests[2].Outcome}
	if err != nil || !slices.Equal(got, []Outcome{TestPassed, "", TestFailed}) || len(unplanned) != 1 {
		t.Errorf("got %q, with %+v unplanned: %v", got, unplanned, err)
	}
}

func FuzzReadCaseAgreesWithUnmarshal(f *testing.F) {
	f.Add(`<testcase name="a" class="A" time="0.5"/>`)
	f.Add(`<testcase x:name="a"><x:failure type="T">b<c>d</c></x:failure><system-out>e</system-out><skipped/></testcase>`)
	f.Add(`<testcase><error type="RiskyTestError"/><error type="E">a</error><testcase><failure/></testcase></testcase>`)
	f.Add(`<testcase><failure></testcase>`)
	f.Fuzz(func(t *testing.T, text string) {
		decoder := xml.NewDecoder(strings.NewReader(text))
		token, _ := decoder.Token()
		start, ok := token.(xml.StartElement)
		if !ok || start.Name.Local != "testcase" {
			return
		}
		var want junitCase
		wantErr := xml.Unmarshal([]byte(text), &want)
		got, err := readCase(decoder, start)
		if (err == nil) != (wantErr == nil) || (err == nil && !reflect.DeepEqual(got.reported(), want.reported())) {
			t.Fatalf("got %+v, %v, want %+v, %v", got, err, want, wantErr)
		}
	})
}

func TestWriteJUnitRoundTrip(t *testing.T) {
	setUp := Problem{Fault: Fault{Message: "bootstrap"}}
	var out bytes.Buffer
	err := WriteJUnit(&out, []Report{
		{Tests: []Test{
			{File: "a.php", Class: "A", Name: `passes <"&">`, Outcome: TestPassed, Assertions: 2, Seconds: 0.25},
			{File: "a.php", Class: "A", Name: "fails", Outcome: TestFailed, Seconds: 0.5, Fault: &Fault{Message: "]]>\x00\xff", Diff: "\n-1\n+2", Frames: []string{"a.php:3"}}},
			{File: "a.php", Class: "A", Name: "warns", Outcome: TestPassed},
			{File: "a.php", Class: "A", Name: "skips", Outcome: TestSkipped},
			{File: "a.php", Class: "A", Name: "never ends"},
		}, Problems: []Problem{{File: "a.php", Test: "A::warns", Issue: true, Fault: Fault{Message: "deprecated"}}, setUp}},
		{Problems: []Problem{{File: "b.php"}, setUp}},
	})
	if err != nil {
		t.Fatal(err)
	}
	var root struct {
		junitTotals
		Cases   []junitCase `xml:"testsuite>testcase"`
		Remarks []string    `xml:"testsuite>system-err"`
	}
	if err := xml.Unmarshal(out.Bytes(), &root); err != nil {
		t.Fatalf("%v in\n%s", err, &out)
	}
	if want := (junitTotals{Tests: 5, Assertions: 2, Errors: 2, Failures: 1, Skipped: 1, Time: "0.750000"}); root.junitTotals != want {
		t.Errorf("totals = %+v, want %+v", root.junitTotals, want)
	}
	var got []string
	for _, c := range root.Cases {
		got = append(got, c.Name+" "+string(c.reported().outcome))
	}
	want := []string{`passes <"&"> passed`, "fails failed", "warns passed", "skips skipped", "(outside any test) errored"}
	if !slices.Equal(got, want) {
		t.Fatalf("cases = %q, want %q", got, want)
	}
	if text := root.Cases[1].Failure.Text; text != "]]>\uFFFD\uFFFD\n-1\n+2\n\na.php:3" {
		t.Errorf("failure = %q", text)
	}
	if !slices.Equal(root.Remarks, []string{"A::warns: deprecated\n", "bootstrap\n"}) {
		t.Errorf("remarks = %q", root.Remarks)
	}
	if red, err := Reconcile(nil, out.Bytes()); err != nil || len(red) != 2 {
		t.Errorf("read back: %+v, %v", red, err)
	}
}

func FuzzReconcile(f *testing.F) {
	for _, s := range samples {
		f.Add(sample(f, s.file))
	}
	f.Add([]byte("<testsuites><testcase><error>&#0;\xff</error></testcase></testsuites>"))
	f.Fuzz(func(t *testing.T, junit []byte) {
		tests := []Test{{Class: classicClass, Name: "test_passes", Outcome: TestFailed}, {Class: classicClass, Name: "test_echo"}}
		unplanned, err := Reconcile(tests, junit)
		if tests[0].Outcome != TestFailed || tests[1].Outcome != "" {
			t.Fatalf("the report cleared a red or unfinished test: %+v", tests)
		}
		if err != nil {
			return
		}
		report := Report{Tests: unplanned}
		for _, row := range report.Failures() {
			if !utf8.ValidString(row.Message) {
				t.Fatalf("message = %q", row.Message)
			}
		}
		var out bytes.Buffer
		if err := WriteJUnit(&out, []Report{report}); err != nil {
			t.Fatal(err)
		}
		if again, err := Reconcile(nil, out.Bytes()); err != nil || len(again) != len(unplanned) {
			t.Fatalf("%d red cases were read back as %d: %v", len(unplanned), len(again), err)
		}
	})
}

// FuzzRedCase has the events call a test green, and a report with any text in it call it red.
func FuzzRedCase(f *testing.F) {
	f.Add(`test_total with data set "a"`, "3 is not 4 <&> ]]>", uint(200))
	f.Add("\x00\t\r\n\xff", "\x1b[31m&#0;", uint(0))
	f.Fuzz(func(t *testing.T, name, text string, at uint) {
		// PHPUnit escapes markup and white space, and leaves other bytes as they are.
		escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "\t", "&#9;", "\n", "&#10;", "\r", "&#13;").Replace
		theirs := `<testsuites><testcase class="T" name="` + escape(name) + `"><failure>` + escape(text) + `</failure></testcase></testsuites>`
		var ours bytes.Buffer
		if err := WriteJUnit(&ours, []Report{{Tests: []Test{{Class: "T", Name: name, Outcome: TestFailed, Output: text, Fault: &Fault{Message: text}}}}}); err != nil {
			t.Fatal(err)
		}
		for _, junit := range [][]byte{[]byte(theirs), bytes.TrimSpace(ours.Bytes())} {
			tests := []Test{{Class: "T", Name: name, Outcome: TestPassed}}
			if unplanned, err := Reconcile(tests, junit); err != nil || len(unplanned) > 0 || tests[0].Outcome != TestFailed {
				t.Fatalf("%q gave %+v and %+v, %v", junit, tests, unplanned, err)
			}
			part := junit[:at%uint(len(junit))]
			if _, err := Reconcile(nil, part); err == nil {
				t.Fatalf("%q passed for a whole report", part)
			}
		}
	})
}
