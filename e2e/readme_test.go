package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestReadmeTranscript types each command of the README's transcript on a terminal, in the shop.
func TestReadmeTranscript(t *testing.T) {
	t.Parallel()
	p := newShop(t)
	p.env["PATH"] = filepath.Dir(p.coord) + ":" + p.env["PATH"]
	p.usedCLI = true
	exchanges := strings.Split("\n"+strings.Join(codeBlocks(repoFile(t, "README.md"), "console"), ""), "\n$ ")[1:]
	if len(exchanges) == 0 {
		t.Fatal("the README has no transcript")
	}
	for _, exchange := range exchanges {
		line, shown, _ := strings.Cut(strings.TrimSpace(exchange), "\n")
		term := p.onTerminal("sh", "-c", line)
		if strings.Contains(shown, "FAILED") {
			term.finish(1)
		} else {
			term.finish(0)
		}
		// A line is what stands after its last carriage return.
		screen := strings.TrimSpace(regexp.MustCompile(`.*\r`).ReplaceAllString(strings.ReplaceAll(term.text(), "\r\n", "\n"), ""))
		if !shownPattern(shown).MatchString(screen) {
			t.Errorf("$ %s\nThe README shows:\n%s\nThe terminal shows:\n%s", line, shown, screen)
		}
	}
}

// shownPattern matches that output with any times, and any lines in place of "...".
func shownPattern(shown string) *regexp.Regexp {
	pattern := regexp.MustCompile(`[\d\\.]*\d+m?s\\\)`).ReplaceAllLiteralString(regexp.QuoteMeta(shown), `[\d.ms]+\)`)
	return regexp.MustCompile(`^` + strings.ReplaceAll(pattern, `\.\.\.`, `(?s:.*)`) + `$`)
}

// TestInstalling runs `make install`, `make dist` and `make demo`, and `make test` is this run.
func TestReadmeMakeTargets(t *testing.T) {
	t.Parallel()
	lines := captures(`(?m)^(.+)$`, strings.Join(codeBlocks(repoFile(t, "README.md"), "sh"), ""))
	if len(lines) == 0 {
		t.Fatal("the README has no commands")
	}
	for _, line := range lines {
		arguments, isMake := strings.CutPrefix(line, "make ")
		if !isMake {
			t.Fatalf("no test runs the README's `%s`", line)
		}
		onHost(t, "..", "sh", "-c", "MAKEFLAGS= make --dry-run "+arguments)
	}
}
