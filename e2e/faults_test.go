package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"text/tabwriter"
	"time"
)

// moveLimit is how soon a killed runner's work must start elsewhere. Only the long mode asserts it.
const moveLimit = 5 * time.Second

// TestFaults plays one trial of each kind. `make faults` sets PROBE_TEST_FAULT_RUNS for the long mode,
// which takes the kinds in turn. A trial's draws depend on the seed and its number alone.
func TestFaults(t *testing.T) {
	t.Parallel()
	kinds := faultKinds()
	runs, long := numberFromEnv(t, "PROBE_TEST_FAULT_RUNS", len(kinds))
	seed, _ := numberFromEnv(t, "PROBE_TEST_FAULT_SEED", 1)
	score := &faultTally{rows: map[string]faultRow{}}
	if long {
		t.Cleanup(func() { score.print(kinds, seed) })
	}
	lean := leanStack(t)
	for n := range runs {
		round, place := n/len(kinds), n%len(kinds)
		kind := kinds[place]
		t.Run(fmt.Sprintf("%03d-%s", n+1, kind.name), func(t *testing.T) {
			t.Parallel()
			if n%2 == 1 {
				leaveOutIfShort(t)
			}
			tr := &trial{random: rand.New(rand.NewPCG(uint64(seed), uint64(n)))}
			t.Cleanup(func() { score.add(t, kind.name, tr.moved) })
			tr.draw = newDraw(tr.random, round == 0, (seed+round+place)%2 == 0)
			t.Logf("seed %d: %s", seed, tr.draw)
			tr.project = emptyProject(t, lean, "project")
			tr.layMixed(kind.layers...)
			tr.oracle, tr.junit = tr.plain(), tr.scratch("probe.xml")

			kind.play(tr)

			if kind.name == runnerKilled && tr.midTest {
				t.Logf("the work moved after %v", tr.moved.Round(time.Millisecond))
				if long && tr.moved > moveLimit {
					t.Errorf("want it to move within %v", moveLimit)
				}
			}
		})
	}
}

// leanStack is the default stack without the bulk of the libraries that Debian's package has besides PHPUnit's own.
// Each runner of each trial copies vendor/, which would otherwise be most of the work.
func leanStack(t *testing.T) stack {
	t.Helper()
	s := defaultStack(t)
	dir, err := os.MkdirTemp(shared.root, "lean")
	must(t, err)
	vendor := filepath.Join(dir, "vendor")
	must(t, copyTree(s.vendors["phpunit"], vendor))
	s.vendors["phpunit"] = vendor

	alwaysLoaded, err := os.ReadFile(filepath.Join(vendor, "composer", "autoload_files.php"))
	must(t, err)
	isBulk := regexp.MustCompile(`^/debian/libraries/src/(Carbon|Faker|League|Monolog|Ramsey|Symfony/Component|voku)/`).MatchString
	must(t, filepath.WalkDir(vendor, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, vendor)
		if err != nil || !isBulk(name) || bytes.Contains(alwaysLoaded, []byte(name)) {
			return err
		}
		if err := os.RemoveAll(path); err != nil || !entry.IsDir() {
			return err
		}
		return fs.SkipDir
	}))
	return s
}

func numberFromEnv(t *testing.T, name string, fallback int) (n int, set bool) {
	t.Helper()
	text := os.Getenv(name)
	if text == "" {
		return fallback, false
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		t.Fatalf("%s is %q, want a number from 1", name, text)
	}
	return n, true
}

// A faultTally counts the trials of each kind.
type faultTally struct {
	mu   sync.Mutex
	rows map[string]faultRow
	// slowest is the longest that a killed runner's work took to move.
	slowest time.Duration
}

type faultRow struct{ passed, failed, skipped int }

func (f *faultTally) add(t *testing.T, kind string, moved time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if kind == runnerKilled {
		f.slowest = max(f.slowest, moved)
	}
	for _, name := range []string{kind, "all"} {
		row := f.rows[name]
		switch {
		case t.Failed():
			row.failed++
		case t.Skipped():
			row.skipped++
		default:
			row.passed++
		}
		f.rows[name] = row
	}
}

func (f *faultTally) print(kinds []faultKind, seed int) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Seed %d\tPassed\tFailed\tSkipped\n", seed)
	for _, kind := range append(kinds, faultKind{name: "all"}) {
		row := f.rows[kind.name]
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\n", kind.name, row.passed, row.failed, row.skipped)
	}
	_ = table.Flush()
	if f.slowest > 0 {
		fmt.Printf("A killed runner's work moved within %v; the limit is %v.\n", f.slowest.Round(time.Millisecond), moveLimit)
	}
}
