package quarantine

import (
	"slices"
	"strings"
	"testing"
	"time"

	"probe/internal/base/fault"
	"probe/results"
)

var now = time.Date(2027, 3, 10, 23, 59, 0, 0, time.UTC)

func listOf(t *testing.T, names ...string) List {
	t.Helper()
	var text strings.Builder
	for _, name := range names {
		text.WriteString("- test: " + name + "\n  reason: why\n  expires: 2027-03-10\n")
	}
	list, err := Parse([]byte(text.String()), now)
	if err != nil {
		t.Fatal(err)
	}
	return list
}

func cartTest(id, name string, outcome results.Outcome) results.Test {
	return results.Test{File: "tests/Unit/CartTest.php", ID: `Unit\CartTest::` + id, Class: `Unit\CartTest`, Name: name, Outcome: outcome}
}

func TestParseSaysWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		"- test: A::b\n  expires: 2027-04-01":                ":1: A::b has no reason",
		"- test: A::b\n  reason: ' '\n  expires: 2027-04-01": "has no reason",
		"- test: A::b\n  reason: x":                          "has no expiry. Add its last day, such as `expires: 2027-04-09`",
		"- {test: A::b, reason: x, expires: 01/04/2027}":     "no date in the form YYYY-MM-DD",
		"- {test: A::b, reason: x, expires: 2027-02-30}":     "no date",
		"- {test: A::b, reason: x, expires: 2028-03-11}":     "more than a year",
		"- {reason: x, expires: 2027-04-01}":                 "names no test",
		"- {test: tests/ATest.php, reason: x}":               "not the name of a test",
		"- test: A::b\n  expire: 2027-04-01":                 ":2: the key expire is none of test, reason and expires. Did you mean expires?",
		"- test: A::b\n  test: A::c":                         "given twice",
		"- A::b":                                             "must have the keys",
		"test: A::b":                                         "must be a list",
		"- test: A::it says: no":                             "single quotes",
		"- &a {test: A::b, reason: x, expires: 2027-04-01}\n" +
			"- {test: A::b, reason: y, expires: 2027-04-02}": ":2: A::b already has an entry on line 1",
	} {
		_, err := Parse([]byte(text), now)
		if err == nil || fault.From(err).ID != fault.Quarantine || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestParseReadsWhatPeopleWrite(t *testing.T) {
	text := "\uFEFF# Ours\r\n- test: A::b with data set #1 # the slow one\r\n  Reason: see #482\r\n  expires: '2027-03-09' #soon\r\n"
	list, err := Parse([]byte(text), now)
	want := []Entry{{Test: "A::b with data set #1", Quarantine: results.Quarantine{Reason: "see #482", Expires: "2027-03-09"}, Expired: true, line: 2}}
	if err != nil || !slices.Equal(list.Entries(), want) {
		t.Errorf("got %+v, %v", list.Entries(), err)
	}
}

func TestAnEntryNamesJustItsTests(t *testing.T) {
	long := "it " + strings.Repeat("goes on ", 40)
	for _, c := range []struct {
		entry, id, name string
		want            bool
	}{
		{"CartTest::test_a", "test_a", "test_a", true},
		{`\Unit\CartTest::test_a`, "test_a", "test_a", true},
		{`Feature\CartTest::test_a`, "test_a", "test_a", false},
		{"CartTest::test_a", "test_ab", "test_ab", false},
		{"CartTest::test_a", "test_a#x", `test_a with data set "x"`, true},
		{"CartTest::test_a with data set #1", "test_a#1", "test_a with data set #1", true},
		{"CartTest::test_a with data set #1", "test_a#10", "test_a with data set #10", false},
		{"CartTest::it works", "it_works#(1)", "it works with (1)", true},
		{"CartTest::it works", "it_works_with_cats#(1)", "it works with cats with (1)", false},
		{results.Printed("CartTest::" + long), "long", long, true},
	} {
		if got := listOf(t, c.entry).Of(cartTest(c.id, c.name, results.TestFailed)) != nil; got != c.want {
			t.Errorf("%s for %s: got %v", c.entry, c.name, got)
		}
	}
}

func TestANamesakeNeedsItsNamespace(t *testing.T) {
	files, test := []string{"tests/Unit/CartTest.php", "tests/Feature/CartTest.php"}, cartTest("a", "a", results.TestFailed)
	short := listOf(t, "CartTest::a").Among(files)
	notices := short.refusals(results.Summary{Reports: []results.Report{{Tests: []results.Test{test}}}})
	if short.Of(test) != nil || len(notices) != 1 || !strings.Contains(notices[0], `Write Unit\CartTest`) {
		t.Errorf("got %q", notices)
	}
	if listOf(t, `Unit\CartTest::a`).Among(files).Of(test) == nil {
		t.Error("the full title does not protect")
	}
}

func TestMarkHidesNoTestThatDidNotRun(t *testing.T) {
	dependent := func(name, on string) results.Test {
		test := cartTest(name, name, results.TestSkipped)
		test.Reason = `This test depends on "Unit\CartTest::` + on + `" to pass`
		return test
	}
	failed, skipped := cartTest("a", "a", results.TestFailed), cartTest("s", "s", results.TestSkipped)
	for name, c := range map[string]struct {
		others []results.Test
		want   bool
	}{
		"alone":                        {nil, true},
		"an unfinished test":           {[]results.Test{cartTest("c", "c", "")}, false},
		"a dependent":                  {[]results.Test{dependent("c", "a")}, false},
		"a dependent of the class":     {[]results.Test{skipped, dependent("c", "class")}, false},
		"a quarantined dependent":      {[]results.Test{dependent("b", "a")}, true},
		"the dependent of that":        {[]results.Test{dependent("b", "a"), dependent("c", "b")}, false},
		"dependents of another's skip": {[]results.Test{skipped, dependent("c", "s"), dependent("d", "c")}, true},
	} {
		report := results.Report{Loaded: []string{failed.File}, Tests: append([]results.Test{failed}, c.others...)}
		got, marked := listOf(t, "CartTest::a", "CartTest::b").Mark(report)
		if marked != c.want || got.Blocks() == c.want || !got.Red() || !report.Blocks() {
			t.Errorf("%s: marked is %v", name, marked)
		}
	}
}

func TestUpholdAddsNoMark(t *testing.T) {
	list := listOf(t, "CartTest::a")
	report := results.Report{Loaded: []string{"tests/Unit/CartTest.php"}, Tests: []results.Test{cartTest("a", "a", results.TestFailed)}}
	marked, _ := list.Mark(report)
	if !list.Uphold(report).Blocks() || list.Uphold(marked).Blocks() || !(List{}).Uphold(marked).Blocks() {
		t.Error("a mark needs both the shard and the merge")
	}
}
