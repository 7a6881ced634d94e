package openapi

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

// The keys whose loss would leave something unchecked, and the names of types.
const (
	methods  = "get put post delete options head patch trace"
	keywords = "$ref type enum const required properties additionalProperties items allOf anyOf oneOf not pattern multipleOf uniqueItems " +
		"minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems minProperties maxProperties"
	typeNames = "array boolean integer null number object string"
)

// miscased is an error for a key that the loader has put aside only because of its case.
func miscased(aside map[string]any, known string) error {
	for _, key := range slices.Sorted(maps.Keys(aside)) {
		for name := range strings.FieldsSeq(known) {
			if key != name && strings.EqualFold(key, name) {
				return fmt.Errorf("%s would go unchecked, and must be spelled %s", key, name)
			}
		}
	}
	return nil
}

func checkKeywords(schema *openapi3.SchemaRef) error {
	return schema.WalkSubtree(func(_ string, part *openapi3.SchemaRef) error { return miscased(part.Value.Extensions, keywords) })
}

// checkTypes keeps the validator of 3.0 from laying a type that does not exist to the response.
func checkTypes(schema *openapi3.Schema) error {
	for _, name := range schema.Type.Slice() {
		if !slices.Contains(strings.Fields(typeNames), name) {
			return fmt.Errorf("the type %s is none of %s", name, strings.ReplaceAll(typeNames, " ", ", "))
		}
	}
	return nil
}
