package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

// onEachInstalled runs a test for each folder that a variable lists. They hold packages that Debian does not have.
func onEachInstalled(t *testing.T, variable string, test func(t *testing.T, dir string)) {
	t.Helper()
	dirs := filepath.SplitList(os.Getenv(variable))
	if len(dirs) == 0 {
		skipLoudly(t, "%s names no installed project", variable)
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			test(t, dir)
		})
	}
}

// stackWithPackagesOf gives projects of one layer a copy of an installed project's packages, with the layer's own autoloader.
func stackWithPackagesOf(t *testing.T, installed, layer string) stack {
	t.Helper()
	s := defaultStack(t).aboutPHP()
	lender := emptyProject(t, s, "lender")
	lender.unpack(layer)
	must(t, copyTree(filepath.Join(installed, "vendor"), lender.path("vendor")))
	lender.composer("dump-autoload", "--no-scripts", "--no-plugins")
	s.vendors = map[string]string{layer: lender.path("vendor")}
	return s
}

// agreeOnOwnSuite compares Probe with the plain runner on a copy of an installed project.
func agreeOnOwnSuite(t *testing.T, installed string) {
	t.Helper()
	p := copyProject(t, installed, filepath.Join(installed, "vendor"))
	p.agree(p.plain(), "--all")
}
