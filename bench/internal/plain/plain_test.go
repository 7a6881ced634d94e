package plain

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"
)

func TestBalanceEvensOutShares(t *testing.T) {
	got := balance(map[string]float64{"a": 5, "b": 4, "c": 3, "d": 2}, 2)
	if want := [][]string{{"a", "d"}, {"b", "c"}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBalanceLeavesNoEmptyShare(t *testing.T) {
	if got := balance(map[string]float64{"a": 1}, 2); len(got) != 1 {
		t.Errorf("got %v, want one share", got)
	}
}

func TestJUnitCreditsDataSetsAndInheritedTestsToTheirClass(t *testing.T) {
	got, err := ParseJUnit([]byte(`<testsuites><testsuite name="Unit"><testsuite name="ATest" file="ATest.php">
		<testcase name="inherited" file="Base.php" time="1"/>
		<testsuite name="ATest::sets"><testcase name="sets #0" file="ATest.php" time="0.5"/></testsuite>
	</testsuite></testsuite></testsuites>`))
	if want := map[string]float64{"ATest.php": 1.5}; err != nil || len(got) != 2 || !reflect.DeepEqual(got.Seconds(), want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestJUnitOutcomes(t *testing.T) {
	got, err := ParseJUnit([]byte(`<testsuites><testsuite>
		<testcase class="A" name="fails"><failure>&#27;[31mred</failure></testcase>
		<testcase class="A" name="throws"><error type="TypeError"/></testcase>
		<testcase class="A" name="risky"><error type="PHPUnit\Framework\RiskyTestError"/></testcase>
		<testcase class="A" name="skips"><skipped/></testcase>
	</testsuite></testsuites>`))
	want := Report{{ID: "A::fails", Outcome: Red}, {ID: "A::throws", Outcome: Red}, {ID: "A::risky", Outcome: Passed}, {ID: "A::skips", Outcome: Skipped}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestParallelPrefersTheProjectsOwnRunner(t *testing.T) {
	p := Project{Root: t.TempDir()}
	for _, step := range []struct{ installs, want string }{
		{"artisan", "2 balanced phpunit processes"},
		{paratestBin, "paratest"},
		{"vendor/nunomaduro/collision", "artisan test --parallel"},
		{pestBin, "pest --parallel"},
	} {
		if err := os.MkdirAll(filepath.Join(p.Root, step.installs), 0o700); err != nil {
			t.Fatal(err)
		}
		got := p.Parallel(2, func() map[string]float64 { return map[string]float64{"a": 1, "b": 1} })
		if got.Name != step.want {
			t.Errorf("with %s: got %q, want %q", step.installs, got.Name, step.want)
		}
	}
}
