package view

import (
	"fmt"
	"strings"

	"probe/internal/suite/cost"
)

func (p page) profile(profile *cost.Profile) {
	total := max(1, profile.QueueMS+profile.ForkMS+profile.BootMS+profile.MigrationMS+profile.TestsMS+profile.IdleMS)
	share := func(name string, millis int64) string {
		return fmt.Sprintf("%-10s %7d ms %3d%%", name, millis, 100*millis/total)
	}
	p.List(fmt.Sprintf("Runners' time, after %d ms of planning", profile.PlanMS), []string{
		share("queue", profile.QueueMS), share("fork", profile.ForkMS), share("boot", profile.BootMS),
		share("migration", profile.MigrationMS), share("tests", profile.TestsMS), share("idle", profile.IdleMS),
	}, 0)

	var slowest, prepared []string
	for _, file := range profile.Slowest {
		slowest = append(slowest, fmt.Sprintf("%7d ms  %s", file.MS, file.File))
	}
	p.List("Slowest files", slowest, 0)
	for _, name := range cost.ReportedPieces() {
		if piece := profile.Prepared[name]; piece.Refused != "" {
			prepared = append(prepared, fmt.Sprintf("%-10s used %d times; gave way: %s", name, piece.Used, strings.Join(piece.Reasons(), "; ")))
		} else if piece.Used+piece.Built > 0 {
			prepared = append(prepared, fmt.Sprintf("%-10s used %d times, built %d times", name, piece.Used, piece.Built))
		} else if piece.Skipped != "" {
			prepared = append(prepared, fmt.Sprintf("%-10s not used: %s", name, piece.Skipped))
		}
	}
	p.List("Prepared state", prepared, 0)
}
