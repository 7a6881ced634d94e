package pipeline

import (
	"os/exec"
	"testing"
)

func TestAFailureAnywhereFailsTheScript(t *testing.T) {
	for _, c := range []struct {
		script, output string
		code           int
	}{
		{"! echo found\necho checked", "found\n", 1},
		{"(exit 3) && echo ok\necho checked", "", 3},
		{"(exit 3) | cat", "", 3},
		{"false; echo done", "", 1},
		{"false || ! true; echo done", "", 1},
		{"for a in 1 2; do\n  test $a = 2 && echo $a # why\ndone\necho done", "", 1},
		{"check() { ! true; echo checked; }\ncheck", "", 1},
		{"! yes | grep -q y\necho checked", "", 1},
		{"! cat <<END\nfound\nEND\necho checked", "found\n", 1},
		{"! cat <<END | grep -q lost\nfound\nEND\necho checked", "checked\n", 0},
		{"if yes | grep -q y; then echo found; fi", "found\n", 0},
		{"if ! true; then echo no; fi; false || echo handled", "handled\n", 0},
		{"{ false && true; } || echo handled", "handled\n", 0},
		{"! false\ntrue &&\n  a='x  y'\necho \"$a\" | cat", "x  y\n", 0},
		{"set +e\nfalse && true\necho $?", "1\n", 0},
		{"! no-such-program", "", 127},
		{"! /dev/null\necho checked", "", 126},
		{"! no-such-program | grep bad\necho checked", "", 127},
		{"! echo bad | cat | no-such-program >/dev/null", "", 127},
		{"true && ! no-such-program && echo checked", "", 127},
		{"! no-such-program || echo handled", "handled\n", 0},
		{"! (yes | grep -q y)\necho checked", "", 1},
		{"! false | grep bad\necho checked", "checked\n", 0},
		{"! command -v no-such-program\n! type no-such-program >/dev/null\necho checked", "checked\n", 0},
		{"if ! no-such-program; then echo handled; fi", "handled\n", 0},
		{"echo 'open", "", 2},
	} {
		args := shellArgs(c.script, 0o022, 0)
		command := exec.CommandContext(t.Context(), "/bin/sh", args...)
		output, _ := command.Output()
		if code := command.ProcessState.ExitCode(); code != c.code || string(output) != c.output {
			t.Errorf("%q gave %d and %q, want %d and %q. It ran as:\n%s", c.script, code, output, c.code, c.output, args[len(args)-1])
		}
	}
}
