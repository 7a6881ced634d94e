package view

import (
	"fmt"
	"strings"

	"probe/internal/coord"
	"probe/internal/protocol/task"
	"probe/internal/tool"
	"probe/internal/tools/doctor"
	"probe/results"
)

// Version is the view of version.
func Version() tool.View {
	return ofPassed(func(p page, v struct{ Version string }) { p.Printf("probe %s\n", v.Version) })
}

// Address is the view of ui.
func Address() tool.View {
	return ofPassed(func(p page, v struct{ URL string }) { p.Printf("%s\n", v.URL) })
}

// Cold is the view of cold.
func Cold() tool.View {
	return ofPassed(func(p page, _ struct{}) { p.Printf("The next call starts cold.\n") })
}

// Stop is the view of stop, and of serve when it ends.
func Stop() tool.View {
	return ofPassed(func(p page, v struct{ Stopped bool }) {
		if v.Stopped {
			p.Printf("The daemon has stopped.\n")
		} else {
			p.Printf("No daemon is running.\n")
		}
	})
}

// Status is the view of status.
func Status() tool.View { return ofPassed(page.daemon) }

// Doctor is the view of doctor.
func Doctor() tool.View { return of(page.diagnosis) }

// Prune is the view of prune.
func Prune() tool.View { return ofPassed(page.pruned) }

// daemonStatus has the fields of status's value that are shown.
type daemonStatus struct {
	Running              bool
	PID, Queue           int
	Version, Log, Broker string
	Runners              []coord.RunnerStatus
	MigrateError         string `json:"migrate_error"`
}

func (p page) daemon(v daemonStatus) {
	if !v.Running {
		p.Printf("No daemon is running.\n")
		return
	}
	p.Printf("The daemon is running (pid %d, version %s). Its log is %s.\n", v.PID, v.Version, v.Log)
	p.runners(v)
	if v.MigrateError != "" {
		p.notice("The snippets' migrations stopped: " + v.MigrateError)
	}
}

func (p page) runners(v daemonStatus) {
	if v.Broker != "" {
		p.Printf("Runners join at %s.\n", v.Broker)
	}
	for _, runner := range v.Runners {
		p.Printf("  %s (%s, %s)\n", runner.ID, strings.TrimSuffix(fmt.Sprintf("pid %d on %s", runner.PID, runner.Host), " on "), count(runner.Slots, "slot"))
		for _, job := range runner.Jobs {
			p.Printf("    %s %s\n", job.Kind, job.About)
		}
		if runner.Unfit != "" {
			p.Printf("    %s\n", p.Paint(tool.Yellow, "takes no work, because "+runner.Unfit))
		}
	}
	p.Printf("%s in the queue.\n", count(v.Queue, "job"))
}

func (p page) diagnosis(_ results.Result, v struct{ Checks []doctor.Check }) {
	for _, check := range v.Checks {
		mark := p.Paint(tool.Green, "✓")
		if !check.OK {
			mark = p.Paint(tool.Red, "✗")
		}
		p.Printf("%s %-18s %s\n", mark, check.Name, check.Detail)
	}
}

func (p page) pruned(pruned task.Pruned) {
	verb := "Dropped"
	if pruned.DryRun {
		verb = "Would drop"
	}
	p.Printf("%s %s, and kept %d.\n", verb, count(len(pruned.Dropped), "database"), len(pruned.Kept))
	for _, name := range pruned.Dropped {
		p.Printf("  %s\n", name)
	}
}
