// Package view has the tool.View of each tool, which its declaration in package registry names.
package view

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"probe/internal/tool"
	"probe/results"
)

// page adds to a terminal the kinds of line that the views share.
type page struct{ tool.Terminal }

// of makes a view for a tool whose value is a T. A result with no value, such as an error, shows only its failures.
func of[T any](show func(page, results.Result, T)) tool.View {
	return func(terminal tool.Terminal, result results.Result) {
		if result.Value == nil {
			terminal.Failures(result)
			return
		}
		show(page{terminal}, result, valueOf[T](result))
	}
}

// ofPassed is of for a tool whose value says something only if it passed.
func ofPassed[T any](show func(page, T)) tool.View {
	return of(func(p page, result results.Result, value T) {
		if result.Status != results.Passed {
			p.Failures(result)
			return
		}
		show(p, value)
	})
}

// valueOf goes through JSON, since that is what a result from the daemon holds. What the value lacks stays empty.
func valueOf[T any](result results.Result) (value T) {
	encoded, _ := json.Marshal(result.Value)
	_ = json.Unmarshal(encoded, &value)
	return value
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func (p page) status(result results.Result) string {
	tint := tool.Red
	if result.Status == results.Passed {
		tint = tool.Green
	}
	return p.Paint(tint.InBold(), strings.ToUpper(string(result.Status)))
}

// oneLine also keeps a critic's words from steering the terminal.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// notice prints a line that must not be missed, if there is one.
func (p page) notice(text string) {
	if text != "" {
		p.Printf("%s\n", p.Paint(tool.Yellow, text))
	}
}

// aside prints a line of less weight, such as what to do next.
func (p page) aside(text string) { p.Printf("%s\n", p.Paint(tool.Faint, text)) }
