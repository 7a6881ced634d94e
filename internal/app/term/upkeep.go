package term

import (
	"fmt"
	"strings"

	"probe/internal/protocol/task"
	"probe/internal/tools/doctor"
)

func (s *Screen) upkeep(command string, v value) {
	switch {
	case command == "version":
		s.printf("probe %s\n", v.Version)
	case command == "rerun_failed":
		s.printf("Nothing failed, so there is nothing to run again.\n")
	case command == "prune":
		s.pruned(v.Pruned)
	case command == "ui":
		s.printf("%s\n", v.URL)
	case command == "cold":
		s.printf("The next call starts cold.\n")
	case v.Stopped:
		s.printf("The daemon has stopped.\n")
	case !v.Running:
		s.printf("No daemon is running.\n")
	default:
		s.printf("The daemon is running (pid %d, version %s). Its log is %s.\n", v.PID, v.Version, v.Log)
		s.runners(v)
		if v.MigrateError != "" {
			s.notice("The snippets' migrations stopped: " + v.MigrateError)
		}
	}
}

func (s *Screen) runners(v value) {
	if v.Broker != "" {
		s.printf("Runners join at %s.\n", v.Broker)
	}
	for _, runner := range v.Runners {
		s.printf("  %s (%s, %s)\n", runner.ID, strings.TrimSuffix(fmt.Sprintf("pid %d on %s", runner.PID, runner.Host), " on "), count(runner.Slots, "slot"))
		for _, job := range runner.Jobs {
			s.printf("    %s %s\n", job.Kind, job.About)
		}
		if runner.Unfit != "" {
			s.printf("    %s\n", s.paint(yellow, "takes no work, because "+runner.Unfit))
		}
	}
	s.printf("%s in the queue.\n", count(v.Queue, "job"))
}

func (s *Screen) diagnosis(checks []doctor.Check) {
	for _, check := range checks {
		mark := s.paint(green, "✓")
		if !check.OK {
			mark = s.paint(red, "✗")
		}
		s.printf("%s %-18s %s\n", mark, check.Name, check.Detail)
	}
}

func (s *Screen) pruned(p task.Pruned) {
	verb := "Dropped"
	if p.DryRun {
		verb = "Would drop"
	}
	s.printf("%s %s, and kept %d.\n", verb, count(len(p.Dropped), "database"), len(p.Kept))
	for _, name := range p.Dropped {
		s.printf("  %s\n", name)
	}
}
