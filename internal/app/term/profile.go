package term

import (
	"fmt"
	"strings"

	"probe/internal/suite"
)

func (s *Screen) profile(p *suite.Profile) {
	total := max(1, p.QueueMS+p.ForkMS+p.BootMS+p.MigrationMS+p.TestsMS+p.IdleMS)
	share := func(name string, millis int64) string {
		return fmt.Sprintf("%-10s %7d ms %3d%%", name, millis, 100*millis/total)
	}
	s.list(fmt.Sprintf("Runners' time, after %d ms of planning", p.PlanMS), []string{
		share("queue", p.QueueMS), share("fork", p.ForkMS), share("boot", p.BootMS),
		share("migration", p.MigrationMS), share("tests", p.TestsMS), share("idle", p.IdleMS),
	}, 0)

	var slowest, prepared []string
	for _, file := range p.Slowest {
		slowest = append(slowest, fmt.Sprintf("%7d ms  %s", file.MS, file.File))
	}
	s.list("Slowest files", slowest, 0)
	for _, name := range suite.ReportedPieces() {
		if piece := p.Prepared[name]; piece.Refused != "" {
			prepared = append(prepared, fmt.Sprintf("%-10s used %d times; gave way: %s", name, piece.Used, strings.Join(piece.Reasons(), "; ")))
		} else if piece.Used+piece.Built > 0 {
			prepared = append(prepared, fmt.Sprintf("%-10s used %d times, built %d times", name, piece.Used, piece.Built))
		}
	}
	s.list("Prepared state", prepared, 0)
}
