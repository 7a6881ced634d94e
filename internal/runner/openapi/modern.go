package openapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"probe/internal/base/display"
)

const documentURL = "urn:openapi"

// modernValidator calls kin-openapi's JSON Schema engine itself. Left to kin-openapi, a schema that
// the engine refuses would be judged by the rules of 3.0, which ignore const, prefixItems and if.
type modernValidator struct {
	compiler *jsonschema.Compiler
	// places has each response's schema by its name in the compiler's document. A schema is read only when it is needed, so a fault in one is laid to its own operation.
	places map[*openapi3.SchemaRef]string
}

func (d *document) newModernValidator() (*modernValidator, error) {
	v := &modernValidator{jsonschema.NewCompiler(), map[*openapi3.SchemaRef]string{}}
	schemas := map[string]*openapi3.SchemaRef{}
	for _, item := range d.Paths.Map() {
		for _, op := range item.Operations() {
			if _, schema := (endpoint{d, item, op}).contract(); schema != nil {
				v.places[schema] = fmt.Sprint("response", len(schemas))
				schemas[v.places[schema]] = schema
			}
		}
	}
	encoded, err := json.Marshal(map[string]any{"components": d.Components, "paths": d.Paths, "responses": schemas})
	if err != nil {
		return nil, err
	}
	root, err := jsonschema.UnmarshalJSON(bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	v.compiler.DefaultDraft(jsonschema.Draft2020)
	// With no scheme to load by, it opens nothing.
	v.compiler.UseLoader(jsonschema.SchemeURLLoader{})
	v.compiler.UseRegexpEngine(func(source string) (jsonschema.Regexp, error) { return compilePattern(source) })
	return v, v.compiler.AddResource(documentURL, root)
}

// modernBreaches holds a body against a schema of OpenAPI 3.1.
func (d *document) modernBreaches(schema *openapi3.SchemaRef, body []byte) (_ []breach, err error) {
	if d.modern == nil {
		d.modern, err = d.newModernValidator()
		if err != nil {
			return nil, err
		}
	}
	compiled, err := d.modern.compiler.Compile(documentURL + "#/responses/" + d.modern.places[schema])
	if err != nil {
		return nil, schemaFault(err)
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	var invalid *jsonschema.ValidationError
	if err := compiled.Validate(value); !errors.As(err, &invalid) {
		return nil, err
	}
	return flattenModern(invalid, value), nil
}

// schemaFault names the first keyword that JSON Schema refuses.
func schemaFault(err error) error {
	var refused *jsonschema.SchemaValidationError
	var leaf *jsonschema.ValidationError
	if !errors.As(err, &refused) || !errors.As(refused.Err, &leaf) {
		return err
	}
	for len(leaf.Causes) > 0 {
		leaf = leaf.Causes[0]
	}
	_, place, _ := strings.Cut(refused.URL, "#")
	if strings.HasPrefix(place, "/responses/") {
		place = "schema"
	}
	return fmt.Errorf("%s/%s: %s", place, strings.Join(leaf.InstanceLocation, "/"), leaf.ErrorKind.LocalizedString(message.NewPrinter(language.English)))
}

func flattenModern(err *jsonschema.ValidationError, root any) (breaches []breach) {
	at, value := err.InstanceLocation, root
	for _, step := range at {
		value = valueAt(value, step)
	}
	each := func(names []string, text string) []breach {
		for _, name := range names {
			breaches = append(breaches, breach{append(slices.Clone(at), name), text})
		}
		return breaches
	}
	switch k := err.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range err.Causes {
			breaches = append(breaches, flattenModern(cause, root)...)
		}
	case *kind.AnyOf, *kind.OneOf:
		switch fitting, types := choicesOf(err); {
		case len(fitting) == 1:
			return flattenModern(fitting[0], root)
		case len(fitting) == 0 && len(types) > 0:
			return []breach{{at, wrongType(types, value)}}
		case len(fitting) > 1:
			return []breach{{at, "matches none of the choices of " + k.KeywordPath()[0]}}
		}
	case *kind.Type:
		return []breach{{at, wrongType(k.Want, value)}}
	case *kind.Enum:
		return []breach{{at, notAmong(k.Want, value)}}
	case *kind.Required:
		return each(k.Missing, missing)
	case *kind.AdditionalProperties:
		return each(k.Properties, unexpected)
	}
	if len(breaches) == 0 {
		return []breach{{at, display.Cut(err.ErrorKind.LocalizedString(message.NewPrinter(language.English)), 300)}}
	}
	return breaches
}

// choicesOf parts the choices that are of the value's type from the types of the others.
func choicesOf(err *jsonschema.ValidationError) (fitting []*jsonschema.ValidationError, types []string) {
	for _, choice := range err.Causes {
		leaf := choice
		for len(leaf.Causes) == 1 {
			leaf = leaf.Causes[0]
		}
		if wrong, ok := leaf.ErrorKind.(*kind.Type); ok && len(leaf.InstanceLocation) == len(err.InstanceLocation) {
			types = append(types, wrong.Want...)
		} else {
			fitting = append(fitting, choice)
		}
	}
	return fitting, types
}
