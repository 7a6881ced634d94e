package spelling

import "strings"

const (
	// valueStarts and valueEnds are what can stand around a whole value in JSON, YAML, XML, CSV, SQL or a .env file.
	valueStarts = "\"'=:>,;[|-\t\n"
	valueEnds   = "\"':<,;]}|@#\t\r\n"
)

// InData reads the names in a text that is not code. A word with no namespace counts only as a whole value, since most are prose.
func InData(text string) Names {
	r := newReader()
	for w := range wordsOf(text) {
		if !strings.Contains(w.name, `\`) && !isWholeValue(w) {
			continue
		}
		// Each level of quoting doubles the backslashes, and may put one before the closing quote.
		name := strings.Join(strings.FieldsFunc(w.name, func(c rune) bool { return c == '\\' }), `\`)
		if first := name[0] | ' '; 'a' <= first && first <= 'z' {
			r.whole[name] = true
		}
	}
	return r.names()
}

func isWholeValue(w word) bool {
	before, after := strings.TrimRight(w.before, " "), strings.TrimLeft(w.after, " ")
	return (before == "" || startsWithAny(before[len(before)-1:], valueStarts)) && (after == "" || startsWithAny(after, valueEnds))
}
