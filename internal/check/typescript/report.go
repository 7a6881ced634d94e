package typescript

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"probe/internal/check"
	"probe/internal/project"
	"probe/results"
)

var opening = regexp.MustCompile(`^(?:(\S.*?)\((\d+),\d+\): )?error TS(\d+): (.*)$`)

// report is what the compiler prints with --pretty false and --listFiles.
type report struct {
	diagnostics []diagnostic
	// listed counts the files of the program, and files has the project's own.
	listed int
	files  []string
}

type diagnostic struct {
	file       string
	line, code int
	text       string
}

func read(output string, p project.Project) (r report) {
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, "\r\n")
		switch parts := opening.FindStringSubmatch(line); {
		case parts != nil:
			d := diagnostic{file: strings.TrimPrefix(parts[1], p.Root+"/"), text: parts[4]}
			d.line, _ = strconv.Atoi(parts[2])
			d.code, _ = strconv.Atoi(parts[3])
			r.diagnostics = append(r.diagnostics, d)
		case filepath.IsAbs(line):
			if r.listed++; !strings.Contains(line, "/node_modules/") && !strings.HasPrefix(filepath.Base(line), "lib.") {
				r.files = append(r.files, strings.TrimPrefix(line, p.Root+"/"))
			}
		case strings.HasPrefix(line, " ") && len(r.diagnostics) > 0:
			r.diagnostics[len(r.diagnostics)-1].text += "\n" + line
		}
	}
	return r
}

func (d diagnostic) failure() results.Failure {
	code := "TS" + strconv.Itoa(d.code)
	row := check.Failure(code+": "+d.text, d.file, d.line)
	row.Type = code
	return row
}

// isAboutConfig reports a fault in a tsconfig, after which the compiler checks no types.
func (d diagnostic) isAboutConfig() bool {
	const noInputs = 18003
	return d.code == noInputs || d.file == "" && d.code >= 5000 && d.code < 7000 ||
		strings.HasSuffix(d.file, ".json") && strings.Contains(filepath.Base(d.file), "sconfig")
}

// stopsChecking reports an error of the whole program or of syntax. With one, the compiler reports no type errors anywhere.
func (d diagnostic) stopsChecking() bool {
	return d.file == "" || d.code < 2000 || d.code >= 8000 && d.code < 9000 || d.code >= 17000 && d.code < 18000
}
