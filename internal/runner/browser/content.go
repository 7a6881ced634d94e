package browser

import (
	"fmt"
	"slices"
	"strings"

	"probe/internal/protocol/task"
)

// content is what a page shows. Neither part has the source of its scripts.
type content struct {
	// Texts are readings of what is visible. The first is for a person.
	Texts  []string `json:"texts"`
	Markup string   `json:"markup"`
}

// isMarkup reports whether the text may be meant as HTML.
func isMarkup(text string) bool { return strings.Contains(text, "<") || strings.Contains(text, `="`) }

// has takes any run of white space for any other.
func (c content) has(text string) bool {
	in := func(whole string) bool {
		return strings.Contains(" "+strings.Join(strings.Fields(whole), " ")+" ", spaced(text))
	}
	return slices.ContainsFunc(c.Texts, in) || isMarkup(text) && in(c.Markup)
}

func spaced(text string) string {
	words := strings.Join(strings.Fields("."+text+"."), " ")
	return words[1 : len(words)-1]
}

func (c content) failures(request task.Browse) (failures []string) {
	for _, text := range request.Contains {
		if !c.has(text) {
			failures = append(failures, fmt.Sprintf("the page does not contain %q", text))
		}
	}
	for _, text := range request.Absent {
		if c.has(text) {
			failures = append(failures, fmt.Sprintf("the page contains %q, which should be absent", text))
		}
	}
	return failures
}
