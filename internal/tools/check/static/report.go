package static

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"probe/internal/base/display"
	"probe/internal/base/fault"
	"probe/internal/base/program"
	"probe/internal/project"
	"probe/internal/tools/check"
	"probe/results"
)

var (
	reportStart = regexp.MustCompile(`\{\s*"totals"\s*:`)
	inContext   = regexp.MustCompile(`^(.*) \(in context of (?:class (.*)|anonymous class)\)$`)
)

// report is PHPStan's JSON.
type report struct {
	Totals struct {
		Errors     int
		FileErrors int `json:"file_errors"`
	}
	// Files is an empty list where it has no entry.
	Files  json.RawMessage
	Errors []string
}

type fileReport struct {
	Messages []struct {
		Message, Identifier, Tip string
		Line                     int
	}
}

type finding struct {
	results.Failure
	// files are those that it is about. always means that no scope may hide it.
	files  []string
	always bool
}

// read is not readable unless the report is whole, and agrees with its totals and the exit code.
func read(out program.Output, p project.Project, selected []string) (findings []finding, readable bool) {
	var r report
	// PHP may have printed warnings around it.
	start := reportStart.FindStringIndex(out.Stdout)
	if start == nil || json.NewDecoder(strings.NewReader(out.Stdout[start[0]:])).Decode(&r) != nil {
		return nil, false
	}
	var files map[string]fileReport
	if json.Unmarshal(r.Files, &files) != nil && json.Unmarshal(r.Files, new([]struct{})) != nil {
		return nil, false
	}
	incomplete := strings.Contains(out.Stderr, "Result is incomplete")
	for _, message := range r.Errors {
		row := check.Failure(message, "", 0)
		if strings.HasPrefix(message, "Internal error") || strings.HasPrefix(message, "Child process") {
			row = check.AsError(fault.ToolFailed, row)
		}
		findings = append(findings, finding{Failure: row, always: true})
	}
	for _, key := range slices.Sorted(maps.Keys(files)) {
		about := filesOf(key, p, selected)
		for _, m := range files[key].Messages {
			row := check.Failure(m.Message, about[0], m.Line)
			row.Type, row.Detail = m.Identifier, strings.TrimSpace(row.Detail+"\n"+display.Printable(m.Tip))
			// While a file does not parse, PHPStan reports nothing else.
			severe := m.Identifier == "phpstan.parse" || strings.HasPrefix(m.Message, "Syntax error") || incomplete
			// A path outside the project, as from a container, cannot be held against the scope.
			findings = append(findings, finding{row, about, severe || path.IsAbs(about[0])})
		}
	}
	return findings, len(findings) == r.Totals.Errors+r.Totals.FileErrors && out.Code == min(len(findings), 1)
}

// filesOf gives the file of a report's key. An error in a trait is also about the class that uses it.
func filesOf(key string, p project.Project, selected []string) []string {
	class := ""
	if parts := inContext.FindStringSubmatch(key); parts != nil {
		key, class = parts[1], parts[2][strings.LastIndexByte(parts[2], '\\')+1:]
	}
	if inside, err := p.Relative(key, p.Root); err == nil {
		key = inside
	}
	files := []string{key}
	for _, file := range selected {
		if class != "" && path.Base(file) == class+".php" {
			files = append(files, file)
		}
	}
	return files
}
