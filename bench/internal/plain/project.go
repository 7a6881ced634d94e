// Package plain runs a project's tests without Probe, in one process or in parallel, and reads the
// runner's JUnit report. It is the baseline of the benchmarks, and their oracle.
package plain

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"probe/bench/internal/harness"
)

const (
	pestBin     = "vendor/bin/pest"
	phpunitBin  = "vendor/bin/phpunit"
	paratestBin = "vendor/bin/paratest"
)

// A Project is an installed PHP project, and how to start PHP in it.
type Project struct {
	Root, PHP string
	// Env is the whole environment.
	Env []string
	// Scratch is a folder for the reports.
	Scratch string
}

// A Runner is one way to run tests. An exit other than 0 is an error, and comes with the report if there is one.
type Runner struct {
	Name string
	Run  func(context.Context) (Report, error)
}

// FindProject returns the real path of an installed project.
func FindProject(folder string) (string, error) {
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return "", err
	}
	root, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return "", err
	}
	return root, Project{Root: root}.CheckInstalled()
}

// CheckInstalled fails if the project has neither Pest nor PHPUnit.
func (p Project) CheckInstalled() error {
	if !p.has(p.Script()) {
		return fmt.Errorf("%s has no %s: run composer install there", p.Root, p.Script())
	}
	return nil
}

// Single is Pest, or else PHPUnit, in one process.
func (p Project) Single(args ...string) Runner {
	return p.runner("plain "+filepath.Base(p.Script()), nil, append([]string{p.Script()}, args...)...)
}

// Script is Pest's, or else PHPUnit's, relative to the root.
func (p Project) Script() string {
	if p.has(pestBin) {
		return pestBin
	}
	return phpunitBin
}

func (p Project) has(path string) bool {
	_, err := os.Stat(filepath.Join(p.Root, path))
	return err == nil
}

// runner gives each run a new report file, so that an earlier run cannot vouch for a later one.
func (p Project) runner(name string, env []string, args ...string) Runner {
	return Runner{Name: name, Run: func(ctx context.Context) (Report, error) {
		dir, err := os.MkdirTemp(p.Scratch, "junit-")
		if err != nil {
			return nil, err
		}
		junit := filepath.Join(dir, "junit.xml")
		_, exit := harness.Run(ctx, p.Root, slices.Concat(p.Env, env), p.PHP, slices.Concat(args, []string{"--log-junit=" + junit})...)
		data, err := os.ReadFile(junit)
		if err != nil {
			return nil, cmp.Or(exit, fmt.Errorf("%s left no report: %w", name, err))
		}
		report, err := ParseJUnit(data)
		return report, cmp.Or(exit, err)
	}}
}
