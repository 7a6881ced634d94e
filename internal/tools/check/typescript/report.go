package typescript

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"probe/internal/project"
	"probe/internal/tools/check"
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
			file := strings.TrimPrefix(line, p.Root+"/")
			isLibrary := filepath.IsAbs(file) && strings.HasPrefix(filepath.Base(file), "lib.")
			r.listed++
			if !isLibrary && !strings.Contains("/"+file, "/node_modules/") {
				r.files = append(r.files, file)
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
	isJSON := strings.HasSuffix(d.file, ".json")
	return d.code == noInputs || (d.file == "" || isJSON) && d.code >= 5000 && d.code < 7000 || isJSON && strings.Contains(filepath.Base(d.file), "sconfig")
}

// stopsChecking reports an error of the whole program or of syntax. With one, the compiler reports no type errors anywhere.
func (d diagnostic) stopsChecking() bool {
	// The scanner and the parser also give these, from outside their own ranges.
	strays := []int{2427, 2457, 2458, 2657, 2754, 2809, 2819, 6188, 6189, 18009, 18016, 18026, 18029, 18030}
	return d.file == "" || slices.Contains(strays, d.code) || d.code < 2000 || d.code >= 8000 && d.code < 9000 || d.code >= 17000 && d.code < 18000
}
