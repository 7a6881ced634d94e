// Package literal writes values as PHP source, on one line of UTF-8.
package literal

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// List is an array with the keys from 0 up.
type List []any

// Map is an array with keys of its own, in order.
type Map []Pair

// Pair has an int64 or a string for its key.
type Pair struct{ Key, Value any }

// Strings makes a List.
func Strings(texts []string) List {
	list := make(List, len(texts))
	for i, text := range texts {
		list[i] = text
	}
	return list
}

// Of takes nil, a bool, an int64, a finite float64, a string, a List or a Map.
func Of(value any) string {
	var items []string
	switch value := value.(type) {
	case nil:
		return "null"
	case bool:
		return strconv.FormatBool(value)
	case int64:
		// PHP reads the digits before the sign, and they do not fit an int.
		if value == math.MinInt64 {
			return "PHP_INT_MIN"
		}
		return strconv.FormatInt(value, 10)
	case float64:
		text := strconv.FormatFloat(value, 'g', -1, 64)
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return text
	case string:
		return quoted(value)
	case List:
		for _, item := range value {
			items = append(items, Of(item))
		}
	case Map:
		for _, pair := range value {
			items = append(items, Of(pair.Key)+" => "+Of(pair.Value))
		}
	default:
		panic(fmt.Sprintf("a %T has no literal", value))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func quoted(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(text) + "'"
	}
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == '"' || r == '\\' || r == '$':
			out.WriteString(`\` + string(r))
		case r == '\n':
			out.WriteString(`\n`)
		case size == 1 && (r == utf8.RuneError || !unicode.IsPrint(r)):
			fmt.Fprintf(&out, `\x%02X`, text[0])
		case !unicode.IsPrint(r):
			fmt.Fprintf(&out, `\u{%X}`, r)
		default:
			out.WriteRune(r)
		}
		text = text[size:]
	}
	return `"` + out.String() + `"`
}
