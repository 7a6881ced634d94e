package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWhatWasPrintedIsTheOwnersAlone(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit")
	p.write("tests/LeakTest.php", `<?php class LeakTest extends PHPUnit\Framework\TestCase { function test_it() { $this->fail('hunter2'); } }`)
	p.write("probe.yaml", "pipelines: {pr: {steps: [{phase: tests, run: echo hunter2; false}]}}")
	// As when CI has restored a cache.
	must(t, os.MkdirAll(p.path(".probe/cache"), 0o755))
	p.probe("failed", "run_affected")
	p.probe("failed", "pipeline", "run")

	must(t, filepath.Walk(p.path(".probe"), func(path string, info fs.FileInfo, err error) error {
		must(t, err)
		isPrivate := path == p.path(".probe") || (!info.IsDir() && strings.Contains(p.read(path), "hunter2"))
		if isPrivate && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return nil
	}))
}
