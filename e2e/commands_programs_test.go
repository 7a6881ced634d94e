package e2e

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"

	"probe/internal/testkit/stacks"
)

func (s *script) needs(ts *testscript.TestScript, args []string) {
	cache := stacks.Cache(s.t)
	switch program := args[0]; program {
	case "typescript":
		modules := filepath.Join(cache, "typescript", "node_modules")
		if _, err := os.Stat(modules); err != nil {
			skipLoudly(s.t, "TypeScript is not installed; `make setup` gets it where it can: %v", err)
		}
		node, err := exec.LookPath("node")
		ts.Check(cmp.Or(err, os.Symlink(modules, s.p.path("node_modules"))))
		s.p.env["PATH"] += ":" + filepath.Dir(node)
	case "dafny":
		_, err := exec.LookPath(program)
		ts.Check(err)
	case "lean":
		s.p.env["PROBE_LEAN"] = filepath.Join(cache, "lean", "bin", "lean")
		if _, err := os.Stat(s.p.env["PROBE_LEAN"]); err != nil {
			skipLoudly(s.t, "Lean is not installed; `make setup` gets it where it can: %v", err)
		}
	case "pest-tia":
		_, err := os.Stat(s.p.path("vendor/pestphp/pest/src/Plugins/Tia.php"))
		if err != nil {
			skipLoudly(s.t, "Pest has no impact analysis before 4.7")
		}
	case "phpstan":
		s.p.env["PROBE_PHPSTAN"] = os.Getenv("PROBE_TEST_PHPSTAN")
		if s.p.env["PROBE_PHPSTAN"] == "" {
			skipLoudly(s.t, "no package has PHPStan; name its program in PROBE_TEST_PHPSTAN")
		}
	default:
		variable := map[string]string{"tlc": "TLA", "alloy": "ALLOY"}[program]
		s.p.env["PROBE_"+variable] = os.Getenv("PROBE_TEST_" + variable)
		if s.p.env["PROBE_"+variable] == "" {
			skipLoudly(s.t, "no package has %s; name its .jar in PROBE_TEST_%s", program, variable)
		}
	}
}
