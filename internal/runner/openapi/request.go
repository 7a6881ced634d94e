package openapi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"probe/internal/protocol/task"
)

var placeholder = regexp.MustCompile(`\{([^}]*)\}`)

// endpoint is an operation in its place.
type endpoint struct {
	*document
	item *openapi3.PathItem
	op   *openapi3.Operation
}

// operation has a request even if it is skipped, by which its route can be found.
func (e endpoint) operation(method, path string) task.Operation {
	o := task.Operation{Method: method, Path: path, Base: e.base()}
	o.Request = task.Request{Method: method, Headers: map[string]string{"Accept": "application/json"}, Cookies: map[string]string{}}
	lack := func(format string, args ...any) { o.Skipped = cmp.Or(o.Skipped, fmt.Sprintf(format, args...)) }
	segments, query := map[string]string{}, url.Values{}
	for _, p := range e.parameters() {
		value, found := parameterExample(p)
		switch {
		case !found && p.Required && p.In == openapi3.ParameterInQuery:
			lack("no example for query parameter %s", p.Name)
		case !found:
			// The settings may have a header that is required.
		case p.In == openapi3.ParameterInPath:
			segments[p.Name] = url.PathEscape(textOf(value))
		case p.In == openapi3.ParameterInQuery:
			addToQuery(query, p, value)
		case p.In == openapi3.ParameterInHeader:
			o.Request.Headers[http.CanonicalHeaderKey(p.Name)] = textOf(value)
		case p.In == openapi3.ParameterInCookie:
			o.Request.Cookies[p.Name] = textOf(value)
		}
	}
	o.Request.URI = o.Base + placeholder.ReplaceAllStringFunc("/"+strings.TrimPrefix(path, "/"), func(name string) string {
		name = strings.Trim(name, "{}")
		if segments[name] == "" {
			lack("no example for path parameter %s", name)
		}
		return cmp.Or(segments[name], "1")
	})
	if len(query) > 0 {
		o.Request.URI += "?" + query.Encode()
	}
	if body := e.op.RequestBody; body != nil && body.Value != nil && !addBody(&o.Request, body.Value.Content) && body.Value.Required {
		lack("no example for the required request body")
	}
	if _, schema := e.contract(); schema == nil {
		lack("no JSON schema for a 2xx response")
	}
	return o
}

// base is the path of the nearest list's first server. Its host is never used.
func (e endpoint) base() string {
	servers := e.Servers
	if e.op.Servers != nil && len(*e.op.Servers) > 0 {
		servers = *e.op.Servers
	} else if len(e.item.Servers) > 0 {
		servers = e.item.Servers
	}
	base, err := servers.BasePath()
	base = strings.Trim(base, "/.")
	if err != nil || base == "" {
		return ""
	}
	return "/" + base
}

// parameters has the operation's own in place of its path's.
func (e endpoint) parameters() (parameters []*openapi3.Parameter) {
	for _, ref := range slices.Concat(e.op.Parameters, e.item.Parameters) {
		p := ref.Value
		p.In = strings.ToLower(p.In)
		if !slices.ContainsFunc(parameters, func(own *openapi3.Parameter) bool { return own.In == p.In && own.Name == p.Name }) {
			parameters = append(parameters, p)
		}
	}
	return parameters
}

func parameterExample(p *openapi3.Parameter) (any, bool) {
	if value, found := example(p.Example, p.Examples, p.Schema); found {
		return value, true
	}
	for _, kind := range slices.Sorted(maps.Keys(p.Content)) {
		if value, found := example(p.Content[kind].Example, p.Content[kind].Examples, p.Content[kind].Schema); found {
			encoded, _ := json.Marshal(value)
			return string(encoded), true
		}
	}
	return nil, false
}

// example takes the nearest one: its own, the first that is named, or its schema's.
func example(own any, named openapi3.Examples, schema *openapi3.SchemaRef) (any, bool) {
	if own != nil {
		return own, true
	}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if one := named[name].Value; one != nil && one.Value != nil {
			return one.Value, true
		}
	}
	return schemaExample(schema, nil)
}

// schemaExample builds an object from its properties' examples, if all that are required have one.
func schemaExample(ref *openapi3.SchemaRef, within []*openapi3.Schema) (any, bool) {
	if ref == nil || ref.Value == nil || slices.Contains(within, ref.Value) {
		return nil, false
	}
	schema := ref.Value
	within = append(within, schema)
	switch {
	case schema.Example != nil:
		return schema.Example, true
	case len(schema.Examples) > 0:
		return schema.Examples[0], true
	case schema.Items != nil:
		item, found := schemaExample(schema.Items, within)
		return []any{item}, found
	}
	object := map[string]any{}
	for _, part := range schema.AllOf {
		value, found := schemaExample(part, within)
		if fields, isObject := value.(map[string]any); isObject {
			maps.Copy(object, fields)
		} else if found || len(part.Value.Required) > 0 {
			return value, found
		}
	}
	for name, property := range schema.Properties {
		switch value, found := schemaExample(property, within); {
		case property.Value != nil && property.Value.ReadOnly:
		case found:
			object[name] = value
		case slices.Contains(schema.Required, name):
			return nil, false
		}
	}
	if len(object) == 0 {
		return nil, false
	}
	return object, true
}

func textOf(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = textOf(item)
		}
		return strings.Join(items, ",")
	}
	encoded, _ := json.Marshal(value)
	return strings.Trim(string(encoded), `"`)
}

func addToQuery(query url.Values, p *openapi3.Parameter, value any) {
	exploded := p.Explode == nil || *p.Explode
	switch value := value.(type) {
	case []any:
		if !exploded {
			query.Set(p.Name, textOf(value))
			return
		}
		// PHP takes a repeated name for a list only if it has brackets.
		for _, item := range value {
			query.Add(strings.TrimSuffix(p.Name, "[]")+"[]", textOf(item))
		}
	case map[string]any:
		for key, item := range value {
			if p.Style == openapi3.SerializationDeepObject {
				key = p.Name + "[" + key + "]"
			}
			query.Set(key, textOf(item))
		}
	default:
		query.Set(p.Name, textOf(value))
	}
}

// addBody prefers JSON to a form, and reports whether it found an example of either.
func addBody(request *task.Request, content openapi3.Content) bool {
	kinds := slices.Sorted(maps.Keys(content))
	for _, kind := range slices.Concat(slices.DeleteFunc(slices.Clone(kinds), func(kind string) bool { return !isJSON(kind) }), kinds) {
		media := cmp.Or(content[kind], &openapi3.MediaType{})
		value, found := example(media.Example, media.Examples, media.Schema)
		switch {
		case !found:
			continue
		case isJSON(kind):
			encoded, _ := json.Marshal(value)
			// Some documents have the JSON as text.
			if text, isText := value.(string); isText && json.Valid([]byte(text)) && strings.ContainsAny(text, "{[") {
				encoded = []byte(text)
			}
			request.Body = string(encoded)
		case strings.Contains(kind, "form"):
			request.Form = value
		default:
			request.Body = textOf(value)
		}
		request.Headers["Content-Type"] = kind
		return true
	}
	return false
}

func isJSON(mediaType string) bool {
	mediaType, _, _ = strings.Cut(strings.ToLower(mediaType), ";")
	mediaType = strings.TrimSpace(mediaType)
	return mediaType == "application/json" || strings.HasSuffix(mediaType, "+json")
}
