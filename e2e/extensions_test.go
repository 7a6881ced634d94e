package e2e

import (
	"os/exec"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func (s *script) extensions(_ *testscript.TestScript, names []string) {
	loads := func(name string, flags ...string) bool {
		arguments := append(flags, "--ri", name)
		return exec.Command(s.stack.php, arguments...).Run() == nil
	}
	var ini strings.Builder
	for _, name := range names {
		switch {
		case loads(name):
		case loads(name, "-d", "extension="+name):
			ini.WriteString("extension=" + name + "\n")
		default:
			skipLoudly(s.p.t, "this PHP has no extension %s", name)
		}
	}
	s.p.write(s.p.scratch("extensions/more.ini"), ini.String())
	s.p.env["PHP_INI_SCAN_DIR"] = ":" + s.p.scratch("extensions")
}
