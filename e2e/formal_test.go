package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

func TestKilledFormalCheckLeavesNoScratch(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit")
	// The stand-in makes the folder that -metadir names, as TLC does.
	p.write("tlc", "#!/bin/sh\nmkdir \"$2\"\nexec sleep 600\n")
	must(t, os.Chmod(p.path("tlc"), 0o755))
	p.env["PROBE_TLA"] = "./tlc"
	exists := func(pattern string) bool {
		found, _ := filepath.Glob(filepath.Join(p.env["TMPDIR"], pattern))
		return len(found) > 0
	}
	doomed := p.launch(p.command(p.coord, "formal_check", "--bridge=tla", "--code=---- MODULE A ----", "--config=INIT Init"))
	p.eventually("the prover has started", func() bool { return exists("probe-formal-*/states") })
	must(t, doomed.cmd.Process.Kill())
	p.eventually("the scratch folder is gone", func() bool { return !exists("probe-formal-*") })
}
