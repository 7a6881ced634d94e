package e2e

import (
	"maps"
	"regexp"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func (s *script) plain(ts *testscript.TestScript, args []string) {
	s.p.runner, args = cutOption(args, "runner", s.p.runner)
	status, counts := args[0], map[string]int{}
	var runnerArgs []string
	for _, arg := range args[1:] {
		if m := regexp.MustCompile(`^(pass|fail|error|skip)=(\d+)$`).FindStringSubmatch(arg); m != nil {
			counts[m[1]], _ = strconv.Atoi(m[2])
		} else {
			runnerArgs = append(runnerArgs, arg)
		}
	}
	s.oracle = s.p.plain(runnerArgs...)
	setStdout(ts, excerpt(s.oracle.stdout.String()+s.oracle.stderr.String()))
	if s.oracle.status != status {
		ts.Fatalf("the plain run %s, want %s", s.oracle.status, status)
	}
	if len(counts) == 0 {
		return
	}
	if got := tally(s.p.readJUnit(s.oracle.junit)); !maps.Equal(got, counts) {
		ts.Fatalf("the plain run gave %v, want %v", got, counts)
	}
}

func (s *script) agree(_ *testscript.TestScript, args []string) {
	if len(args) == 0 {
		args = []string{"--all"}
	}
	s.last = s.p.agree(s.oracle, args...)
}

func (s *script) probe(ts *testscript.TestScript, args []string) {
	s.last = s.p.probe(args[0], args[1:]...)
	setStdout(ts, excerpt(s.last.raw))
}

func (s *script) shard(_ *testscript.TestScript, args []string) {
	s.last = s.p.startShard(args[1:]...).result(args[0])
}

func (s *script) refused(_ *testscript.TestScript, args []string) {
	s.last = s.p.probe("error", args[1:]...)
	s.last.want("failures.0.id", "=", args[0])
	s.last.want("failures.0.message", "!~", `goroutine \d+|Stack trace:`)
}

func (s *script) selects(_ *testscript.TestScript, args []string) {
	flags := 1
	for flags < len(args) && strings.HasPrefix(args[flags], "--") {
		flags++
	}
	s.last = s.p.probe("passed", append([]string{"run_affected", "--dry-run"}, args[:flags]...)...)
	s.last.wantList("value.selected", args[flags:]...)
}

func (s *script) due(_ *testscript.TestScript, names []string) { s.last = s.p.wantDue(names...) }

func (s *script) affects(ts *testscript.TestScript, args []string) {
	before := s.p.read(args[0])
	s.replace(ts, args)
	s.due(ts, args[3:])
	s.p.write(args[0], before)
}
