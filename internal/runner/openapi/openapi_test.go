package openapi

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"probe/internal/protocol/task"
)

func examine(t *testing.T, files map[string]string, responses map[string]task.Response) ([]task.Operation, error) {
	t.Helper()
	root, _ := filepath.EvalSymlinks(t.TempDir())
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	found, err := Examine(t.Context(), task.OpenAPI{Root: root, Spec: "openapi.yaml", Responses: responses})
	return found.Operations, err
}

func withSchema(version, schema string) map[string]string {
	return map[string]string{
		"openapi.yaml": fmt.Sprintf(`{openapi: %s, paths: {/a: {get: {responses: {200: {content: {application/json: {schema: %s}}}}}}},
  components: {schemas: {Node: {type: object, required: [id], properties: {id: {type: integer}, next: {$ref: '#/components/schemas/Node'}}}}}}`, version, schema),
		"other.yaml": `{Pair: {type: object, properties: {n: {$ref: '#/Count'}}}, Count: {type: integer}}`,
	}
}

func TestBreaches(t *testing.T) {
	const node = `{$ref: '#/components/schemas/Node'}`
	both, classic, modern := []string{"3.0.3", "3.1.0"}, []string{"3.0.3"}, []string{"3.1.0"}
	for _, c := range []struct {
		versions     []string
		schema, body string
		want         []string
	}{
		{both, node, `{"id":1,"next":{"id":2}}`, nil},
		{both, node, `{"id":null,"next":{"next":{"id":1.5}}}`, []string{"$.id: expected integer, got null", "$.next.id: is required", "$.next.next.id: expected integer, got number"}},
		{both, `{type: array, items: {allOf: [` + node + `, {properties: {a b: {enum: [x]}}}]}}`, `[{"id":1},{"id":"2","a b":"y"}]`,
			[]string{`$[1]["a b"]: expected one of ["x"], got "y"`, "$[1].id: expected integer, got string"}},
		{both, `{type: object, additionalProperties: false}`, `{"a":1}`, []string{"$.a: is not in the schema"}},
		{both, `{properties: {Type: {type: string}}, x-Type: 1}`, `{"Type":1}`, []string{"$.Type: expected string"}},
		{both, `{type: object}`, `[]`, []string{"$: expected object, got array"}},
		{both, `{required: [a], properties: {a: {default: 1}}}`, `{}`, []string{"$.a: is required"}},
		{both, `{properties: {a: {type: string, format: date-time}, b: {type: integer, format: int32}}}`, `{"a":"soon","b":9999999999}`, nil},
		{both, `{type: string, pattern: '^(?!x)\p{L}+$'}`, `"é"`, nil},
		{both, `{type: string, pattern: '^(?!x)\p{L}+$'}`, `"x"`, []string{"$: "}},
		{both, `{properties: {a: {maxLength: 1}, b: {minimum: 2}, c: {minItems: 1}}}`, `{"a":"ab","b":1,"c":[]}`, []string{"$.a: ", "$.b: ", "$.c: "}},
		{both, `{oneOf: [{type: integer}, {type: number}]}`, `1`, []string{"$: "}},
		{both, `{anyOf: [{type: integer}, {type: string}]}`, `true`, []string{"$: "}},
		{both, `{$ref: 'other.yaml#/Pair'}`, `{"n":"1"}`, []string{"$.n: expected integer, got string"}},
		{both, `{type: object}`, `{`, []string{"the body is not valid JSON"}},
		{classic, `{properties: {a: {type: string, nullable: true}, b: {nullable: true, allOf: [` + node + `]}}}`, `{"a":null,"b":null}`, nil},
		{modern, `{type: [string, 'null']}`, `null`, nil},
		{modern, `{anyOf: [` + node + `, {type: 'null'}]}`, `{"id":"1"}`, []string{"$.id: expected integer, got string"}},
		{modern, `{anyOf: [` + node + `, {type: 'null'}]}`, `1`, []string{"$: expected object or null, got integer"}},
		{modern, `{prefixItems: [{const: 1}, {pattern: '^(?!x)'}, {exclusiveMinimum: 0}, false]}`, `[2,"x",0,1]`, []string{"$[0]: ", "$[1]: ", "$[2]: ", "$[3]: "}},
		{modern, `{$ref: '#/components/schemas/Node', required: [name]}`, `{"id":1}`, []string{"$.name: is required"}},
		{both, `{properties: {a: {const: null}, b: {const: ~}, c: {const: false}, d: {const: 1}}}`, `{"a":1,"b":1,"c":true,"d":1}`, []string{"$.a: ", "$.b: ", "$.c: "}},
	} {
		for _, version := range c.versions {
			operations, err := examine(t, withSchema(version, c.schema), map[string]task.Response{"GET /a": {Status: 200, Type: "application/json", Body: []byte(c.body)}})
			if err != nil {
				t.Errorf("%s %s: %v", version, c.schema, err)
			} else if got := operations[0].Breaches; !slices.EqualFunc(got, c.want, func(got, want string) bool { return strings.HasPrefix(got, " 200: "+want) }) {
				t.Errorf("%s %s on %s gave %q, want %q", version, c.schema, c.body, got, c.want)
			}
		}
	}
}

func TestASchemaThatCannotBeHeldToIsAnError(t *testing.T) {
	for _, c := range []struct{ version, schema, want string }{
		{"3.0.3", `{items: {unevaluatedProperties: false}}`, "GET /a: unevaluatedProperties is a keyword of OpenAPI 3.1"},
		{"3.0.3", `{items: {Required: [a]}}`, "GET /a: Required would go unchecked, and must be spelled required"},
		{"3.1.0", `{properties: {a: {maxlength: 1}}}`, "GET /a: maxlength would go unchecked, and must be spelled maxLength"},
		{"3.0.3", `{properties: {a: {type: Integer}}}`, "GET /a: the type Integer is none of"},
		{"3.1.0", `{properties: {a: {type: int}}}`, "GET /a: schema/properties/a/type: value must be one of"},
	} {
		_, err := examine(t, withSchema(c.version, c.schema), map[string]task.Response{"GET /a": {Status: 200, Type: "application/json", Body: []byte("{}")}})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s gave %v, want %s", c.version, c.schema, err, c.want)
		}
	}
}

func TestRequestsComeFromExamples(t *testing.T) {
	operations, err := examine(t, map[string]string{"openapi.yaml": "\uFEFF" + strings.ReplaceAll(`openapi: 3.0.0
servers: [{url: 'https://{host}/api/', variables: {host: {default: shop.example}}}]
x-ok: &ok {201: {content: {application/vnd.api+json: {schema: {type: object}}}}}
paths:
  /a/{id}:
    parameters: [{name: id, in: path, example: 1}]
    put:
      parameters:
        - {name: id, in: path, examples: {one: {value: a b}}}
        - {name: tag, in: query, schema: {type: array, items: {example: 10000000}}}
        - {name: day, in: Query, example: 2030-01-02}
        - {name: page, in: query}
      requestBody: {content: {application/json: {schema: {required: [n], properties: {n: {example: 2}, id: {readOnly: true, example: 1}}}}}}
      responses: *ok
  /b/{id}: {get: {responses: *ok}}
  /c: {post: {requestBody: {required: true, content: {application/json: {schema: {type: object}}}}, responses: *ok}}
  /d: {delete: {responses: {204: {description: gone}}}}
  /e: {get: {parameters: [{name: q, in: query, required: true}], responses: *ok}}
`, "\n", "\r\n")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, o := range operations {
		got = append(got, o.Name()+" "+o.Request.URI+" "+o.Request.Body+o.Skipped)
	}
	if want := []string{
		`PUT /a/{id} /api/a/a%20b?day=2030-01-02&tag%5B%5D=10000000 {"n":2}`, "GET /b/{id} /api/b/1 no example for path parameter id",
		"POST /c /api/c no example for the required request body", "DELETE /d /api/d no JSON schema for a 2xx response", "GET /e /api/e no example for query parameter q",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestNoReferenceIsFetched(t *testing.T) {
	var fetched atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { fetched.Store(true) }))
	defer server.Close()
	for _, version := range []string{"3.0.3", "3.1.0"} {
		for _, schema := range []string{"{$ref: '" + server.URL + "/a.json'}", "{$ref: '../outside.yaml'}", "{$ref: '#/components/schemas/Nod'}"} {
			if _, err := examine(t, withSchema(version, schema), nil); err == nil || fetched.Load() {
				t.Errorf("%s %s gave %v; fetched: %v", version, schema, err, fetched.Load())
			}
		}
	}
}

func TestWhatWouldBeMisreadIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"{openapi: 3.0.0, paths: {/a: {get: {}, POST: {}}}}": "/a: POST would go unchecked, and must be spelled post",
		`{"openapi": "3.0.0", "x-name": "caf` + "\xe9\"}":    "openapi.yaml is not saved as UTF-8",
	} {
		if _, err := examine(t, map[string]string{"openapi.yaml": text}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", text, err, want)
		}
	}
}

func TestBrokenDocuments(t *testing.T) {
	for _, text := range []string{"", "swagger: '2.0'", "openapi: [", "[1]", "{openapi: 3.0.0, paths: {/a: {get: {parameters: [null]}}}}"} {
		if _, err := examine(t, map[string]string{"openapi.yaml": text}, nil); err == nil || !strings.HasPrefix(err.Error(), "openapi.yaml cannot be used") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
