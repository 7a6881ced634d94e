package annotate

import (
	"strings"
	"testing"

	"probe/results"
)

func TestLine(t *testing.T) {
	for want, failure := range map[string]results.Failure{
		"::error file=api/tests/a%2Cb%3A.php,line=7,title=A%3A%3At 5%25::100%25 off%0D%0A::stop-commands::x, y": {
			File: "tests/a,b:.php", Line: 7, Test: "A::t 5%", Message: "100% off\r\n::stop-commands::x, y",
		},
		"::warning file=api/A.php,title=t is flaky::m": {File: "A.php", Test: "t", Message: "m", Forgiven: true},
		"::error file=lib/B.php,line=1,title=t::m":     {File: "/repo/lib/B.php", Line: 1, Test: "t", Message: "m"},
		"::error title=t::outside":                     {File: "../../B.php", Line: 1, Test: "t", Message: "outside"},
		"::error title=Probe::no place":                {ID: "no_php", Message: "no place"},
	} {
		if got := Line(failure, "/repo/api", "/repo"); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestNoMoreAreWrittenThanGitHubShows(t *testing.T) {
	failures := append(make([]results.Failure, 25), results.Failure{Forgiven: true})
	lines := Lines(failures, "/app", "/app")
	if len(lines) != 11 || !strings.HasPrefix(lines[9], "::error title=Probe::16 more") || !strings.HasPrefix(lines[10], "::warning") {
		t.Errorf("got %q", lines)
	}
}
