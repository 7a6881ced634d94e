package term

import (
	"fmt"
	"time"

	"probe/internal/suite"
)

func (s *Screen) plan(v suite.PlanValue) {
	for i, number := range v.Matrix {
		estimate := max(time.Duration(v.EstimatesMS[i])*time.Millisecond, 10*time.Millisecond).Round(10 * time.Millisecond)
		s.printf("  shard %d  %s\n", number, s.paint(faint, fmt.Sprintf("about %s on one slot", estimate)))
	}
	s.list("No test reaches", v.Untested, v.UntestedTotal)
	s.leftOut(v.Spared)
	s.notice(v.Notice)
	work, next := count(v.Files, "test file")+" in "+count(len(v.Matrix), "shard"), "probe-runner --plan for each shard, then probe-coord merge"
	if len(v.Matrix) == 0 {
		work, next = "Nothing to run", "probe-coord merge"
	}
	if v.Reused > 0 {
		work += fmt.Sprintf(", %d reused", v.Reused)
	}
	s.printf("%s  %s %s\n%s\n", s.paint(bold+";"+green, "PLANNED"), work, s.paint(faint, "("+v.Selection+")"), s.paint(faint, "Next: "+next))
}
