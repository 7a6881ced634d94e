package openapi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/getkin/kin-openapi/openapi3"

	"probe/internal/base/display"
	"probe/internal/protocol/task"
)

var plainKey = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// breach is one way in which a value differs from its schema.
type breach struct {
	at   []string
	text string
}

// contract is the lowest 2xx response with a JSON schema.
func (e endpoint) contract() (status string, schema *openapi3.SchemaRef) {
	responses := e.op.Responses.Map()
	for _, status := range slices.Sorted(maps.Keys(responses)) {
		if !strings.HasPrefix(status, "2") || responses[status] == nil || responses[status].Value == nil {
			continue
		}
		content := responses[status].Value.Content
		for _, kind := range slices.Sorted(maps.Keys(content)) {
			if isJSON(kind) && content[kind] != nil && content[kind].Schema != nil {
				return status, content[kind].Schema
			}
		}
	}
	return "", nil
}

// judge returns an error only if the schema is at fault.
func (e endpoint) judge(response task.Response) (messages []string, err error) {
	want, schema := e.contract()
	status := strconv.Itoa(response.Status)
	var body any
	switch {
	case schema == nil:
		return nil, fmt.Errorf("its schema was removed during the check")
	case status != want && (!strings.EqualFold(want, "2XX") || status[0] != '2'):
		return []string{strings.TrimSpace(fmt.Sprintf(": expected %s, got %s %s", want, status, reasonOf(response)))}, nil
	case !isJSON(response.Type):
		return []string{fmt.Sprintf(" %s: expected JSON, got %s", status, cmp.Or(response.Type, "no content type"))}, nil
	case json.Unmarshal(response.Body, &body) != nil:
		return []string{fmt.Sprintf(" %s: the body is not valid JSON", status)}, nil
	}
	if err := checkKeywords(schema); err != nil {
		return nil, err
	}
	var breaches []breach
	if e.isModern() {
		breaches, err = e.modernBreaches(schema, response.Body)
	} else {
		breaches, err = classicBreaches(schema, body)
	}
	slices.SortStableFunc(breaches, func(a, b breach) int {
		return slices.CompareFunc(a.at, b.at, func(a, b string) int {
			m, _ := strconv.Atoi(a)
			n, _ := strconv.Atoi(b)
			return cmp.Or(m-n, strings.Compare(a, b))
		})
	})
	for _, b := range breaches {
		messages = append(messages, fmt.Sprintf(" %s: %s: %s", status, pathOf(body, b.at), b.text))
	}
	return slices.Compact(messages), err
}

// reasonOf prefers the app's own words.
func reasonOf(response task.Response) string {
	var said struct{ Message string }
	if json.Unmarshal(response.Body, &said) != nil || said.Message == "" {
		return http.StatusText(response.Status)
	}
	first, _, _ := strings.Cut(said.Message, "\n")
	return display.Cut(first, 200)
}

// pathOf is as in $.data[0].email.
func pathOf(value any, at []string) string {
	path := "$"
	for _, step := range at {
		if _, isList := value.([]any); isList {
			path += "[" + step + "]"
		} else if plainKey.MatchString(step) {
			path += "." + step
		} else {
			path += "[" + strconv.Quote(step) + "]"
		}
		value = valueAt(value, step)
	}
	return path
}

func valueAt(value any, step string) any {
	if items, isList := value.([]any); isList {
		if i, err := strconv.Atoi(step); err == nil && i < len(items) {
			return items[i]
		}
	}
	fields, _ := value.(map[string]any)
	return fields[step]
}

func typeOf(value any) string {
	switch value := value.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case string:
		return "string"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	case float64:
		if value == math.Trunc(value) {
			return "integer"
		}
	case json.Number:
		if _, err := value.Int64(); err == nil {
			return "integer"
		}
	}
	return "number"
}

func wrongType(want []string, got any) string {
	return "expected " + cmp.Or(strings.Join(want, " or "), "a value") + ", got " + typeOf(got)
}

func notAmong(want []any, got any) string {
	shown := func(value any) string {
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(value)
		return display.Cut(strings.TrimSpace(text.String()), 120)
	}
	return "expected one of " + shown(want) + ", got " + shown(got)
}

// The texts that both validators give.
const (
	missing    = "is required, and missing"
	unexpected = "is not in the schema"
)

// pattern is a regular expression of ECMAScript, which Go's own engine does not cover.
type pattern struct{ *regexp2.Regexp }

func compilePattern(source string) (pattern, error) {
	// Documents written from PHP's validation rules have \p{L} without a flag for it.
	compiled, err := regexp2.Compile(source, regexp2.ECMAScript|regexp2.Unicode)
	if err != nil {
		compiled, err = regexp2.Compile(source, regexp2.ECMAScript)
	}
	if err == nil {
		compiled.MatchTimeout = time.Second
	}
	return pattern{compiled}, err
}

func (p pattern) MatchString(text string) bool {
	matches, err := p.Regexp.MatchString(text)
	return matches && err == nil
}
