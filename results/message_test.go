package results

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func rowOf(fault Fault) Failure {
	test := Test{File: "T.php", Class: `Tests\T`, Name: "x", Outcome: TestFailed, Fault: &fault}
	return Report{Tests: []Test{test}}.Failures()[0]
}

func TestMessages(t *testing.T) {
	for name, c := range map[string]struct {
		fault  Fault
		want   string
		detail bool
	}{
		"assertion":     {Fault{Type: `PHPUnit\Framework\AssertionFailedError`, Message: "no", Frames: []string{"T.php:3"}}, "no at T.php:3", false},
		"exception":     {Fault{Type: "TypeError", Message: "no"}, "TypeError: no", false},
		"diff":          {Fault{Message: "no", Diff: "\n-1\n+2\n", Frames: []string{"T.php:3"}}, "no\n-1\n+2\nat T.php:3", false},
		"far context":   {Fault{Message: "no", Diff: " a\n b\n c\n-1\n+2\n d\n e\n f"}, "no\n b\n c\n-1\n+2\n d\n e", true},
		"deep trace":    {Fault{Message: "no", Frames: []string{"a:1", "b:2", "c:3", "d:4", "T.php:5"}}, "no at a:1 at b:2 at T.php:5", false},
		"request trace": {Fault{Message: "got 500\n\nStack trace:\n#0 a(1)\n#1 {main}\n\nboom"}, "got 500\nboom", true},
		"query":         {Fault{Message: "no table (Connection: sqlite, SQL: select (1))"}, "no table", true},
		"invalid UTF-8": {Fault{Message: "caf\xe9 é"}, "caf\uFFFD é", false},
		"control bytes": {Fault{Message: "\x1b[31ma\x1b[0m\x00\x07\u009b\r\n\tb"}, "a\uFFFD\uFFFD\uFFFD\n\tb", false},
	} {
		row := rowOf(c.fault)
		if row.Message != "T::x: "+c.want || (row.Detail != "") != c.detail {
			t.Errorf("%s: message %q with detail %q, want %q", name, row.Message, row.Detail, c.want)
		}
	}
}

func TestFailurePointsAtTheInnermostFrame(t *testing.T) {
	frames := []string{"app/a:b.php:12", "b:2", "c:3", "d:4", "T.php:5"}
	row := rowOf(Fault{Frames: slices.Clone(frames)})
	if row.File != "app/a:b.php" || row.Line != 12 || !slices.Equal(row.Trace, frames) {
		t.Errorf("row = %+v", row)
	}
}

func TestLongMessageKeepsBothEndsAndWholeCharacters(t *testing.T) {
	for padding := range 3 {
		dots := strings.Repeat(".", padding)
		whole := "start" + dots + strings.Repeat("€", 5000) + dots + "end"
		row := rowOf(Fault{Message: whole})
		if m := row.Message; len(m) > maxMessage+50 || !utf8.ValidString(m) || !strings.Contains(m, cutMarker) ||
			!strings.HasPrefix(m, "T::x: start") || !strings.HasSuffix(m, "end") {
			t.Errorf("message = %q", m)
		}
		if row.Detail != whole {
			t.Error("the detail is not the whole message")
		}
	}
}

func TestLongDiffIsCutAndStillShowsItsFirstChange(t *testing.T) {
	m := rowOf(Fault{Diff: strings.Repeat(" same\n", 1000) + "-old\n" + strings.Repeat("+new\n", 1000)}).Message
	if len(m) > maxDiff+50 || !strings.Contains(m, "-old\n+new") || !strings.HasSuffix(m, cutMarker) {
		t.Errorf("message = %q", m)
	}
}
