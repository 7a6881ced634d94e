package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/getkin/kin-openapi/openapi3"
)

var unsupportedProperty = regexp.MustCompile(`^property (".*") is unsupported$`)

// classicBreaches holds a value against a schema of OpenAPI 3.0.
func classicBreaches(schema *openapi3.SchemaRef, value any) ([]breach, error) {
	err := schema.WalkSubtree(func(_ string, part *openapi3.SchemaRef) error {
		if keyword := modernKeyword(part.Value); keyword != "" {
			return fmt.Errorf("%s is a keyword of OpenAPI 3.1, and would go unchecked in 3.0", keyword)
		}
		part.Value.Format = ""
		if part.Value.Const != nil {
			part.Value.Enum = []any{part.Value.Const}
		}
		_, err := compilePattern(part.Value.Pattern)
		return cmp.Or(err, checkTypes(part.Value))
	})
	if err != nil {
		return nil, err
	}
	return flattenClassic(schema.Value.VisitJSON(value, openapi3.MultiErrors(), openapi3.VisitAsResponse(),
		openapi3.SetSchemaRegexCompiler(func(source string) (openapi3.RegexMatcher, error) { return compilePattern(source) }))), nil
}

// modernKeyword is one that constrains a value, and that the validator of 3.0 passes over.
func modernKeyword(schema *openapi3.Schema) string {
	written, _ := schema.MarshalYAML()
	keywords, _ := written.(map[string]any)
	for _, keyword := range []string{
		"contains", "dependentRequired", "dependentSchemas", "if", "patternProperties", "prefixItems", "propertyNames", "unevaluatedItems", "unevaluatedProperties",
	} {
		if _, has := keywords[keyword]; has {
			return keyword
		}
	}
	return ""
}

func flattenClassic(err error) (breaches []breach) {
	switch err := err.(type) { //nolint:errorlint // Each level of the tree is read by itself.
	case nil:
	case openapi3.MultiError:
		for _, one := range err {
			breaches = append(breaches, flattenClassic(one)...)
		}
	case *openapi3.SchemaError:
		var parts openapi3.MultiError
		if err.SchemaField == "allOf" && errors.As(err.Origin, &parts) {
			return flattenClassic(parts)
		}
		breaches = append(breaches, classicBreach(err))
	default:
		breaches = append(breaches, breach{text: err.Error()})
	}
	return breaches
}

func classicBreach(err *openapi3.SchemaError) breach {
	b := breach{err.JSONPointer(), err.Reason}
	switch extra := unsupportedProperty.FindStringSubmatch(err.Reason); {
	case err.SchemaField == "type" || err.SchemaField == "nullable":
		b.text = wrongType(err.Schema.Type.Slice(), err.Value)
	case err.SchemaField == "enum":
		b.text = notAmong(err.Schema.Enum, err.Value)
	case err.SchemaField == "required":
		b.text = missing
	case extra != nil:
		name, _ := strconv.Unquote(extra[1])
		b = breach{append(slices.Clone(b.at), name), unexpected}
	}
	return b
}
