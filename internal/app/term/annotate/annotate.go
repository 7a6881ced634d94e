// Package annotate words failures as GitHub Actions' workflow commands, which show beside the code. It is pure.
package annotate

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"

	"probe/results"
)

// maxShown is how many errors, and how many warnings, GitHub shows for a step.
const maxShown = 10

// Lines has a command for each cause that GitHub would show. If there are more errors or warnings than that, the last counts the rest.
func Lines(failures []results.Failure, root, workspace string) (lines []string) {
	for _, level := range []string{"error", "warning"} {
		var own []string
		for _, failure := range results.Grouped(failures, 1) {
			if failure.Forgiven == (level == "warning") {
				own = append(own, Line(failure, root, workspace))
			}
		}
		if len(own) > maxShown {
			rest := len(own) - maxShown + 1
			own = append(own[:maxShown-1], "::"+level+" title=Probe::"+strconv.Itoa(rest)+" more are not shown here. See the step's output or the JUnit report.")
		}
		lines = append(lines, own...)
	}
	return lines
}

// Line is one failure's command, without a line break. root is the project's folder and workspace
// the repository's. A forgiven failure is a warning.
func Line(failure results.Failure, root, workspace string) string {
	inMessage := []string{"%", "%25", "\r", "%0D", "\n", "%0A"}
	message, property := strings.NewReplacer(inMessage...), strings.NewReplacer(append(inMessage, ":", "%3A", ",", "%2C")...)

	var properties []string
	if file := inWorkspace(failure.File, root, workspace); file != "" {
		properties = append(properties, "file="+property.Replace(file))
		if failure.Line > 0 {
			properties = append(properties, "line="+strconv.Itoa(failure.Line))
		}
	}
	level, title := "error", cmp.Or(failure.Test, failure.File, "Probe")
	text := failure.Message
	if failure.Quarantine != nil {
		level, title, text = "warning", title+" failed in quarantine", failure.Quarantine.String()+"\n"+text
	} else if failure.Forgiven {
		level, title = "warning", title+" is flaky"
	}
	if failure.Count > 1 {
		title += " (and " + strconv.Itoa(failure.Count-1) + " more of this cause)"
	}
	properties = append(properties, "title="+property.Replace(title))
	return "::" + level + " " + strings.Join(properties, ",") + "::" + message.Replace(text)
}

// inWorkspace is empty for a file that the repository cannot hold.
func inWorkspace(file, root, workspace string) string {
	if file == "" {
		return ""
	}
	if !filepath.IsAbs(file) {
		file = filepath.Join(root, file)
	}
	if relative, err := filepath.Rel(workspace, file); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return ""
}
