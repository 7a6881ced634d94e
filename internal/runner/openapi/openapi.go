// Package openapi reads an OpenAPI 3.0 or 3.1 document, makes requests of its examples, and judges responses by its schemas.
//
// A reference may lead to a file of the project. None is ever fetched.
package openapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/getkin/kin-openapi/openapi3"

	"probe/internal/base/bounded"
	"probe/internal/base/charset"
	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/protocol/task"
)

const (
	maxFileSize = 32 * bounded.MiB
)

// constNull is a constraint that the loader would drop, since it cannot tell null from nothing.
var constNull = regexp.MustCompile(`([\s{,]"?)const("?\s*:\s*)(?:null|Null|NULL|~)(\s*(?:[,}#\n]|$))`)

type document struct {
	*openapi3.T
	project project.Project
	files   []string
	// modern is nil until a response is held against a schema of OpenAPI 3.1.
	modern *modernValidator
}

// Examine does a job of task.KindOpenAPI.
func Examine(ctx context.Context, request task.OpenAPI) (found task.Operations, err error) {
	// The library takes for granted that no part of a document is null.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a part of it is empty or out of place (%v)", cause)
		}
		if err != nil {
			err = fault.New(fault.Spec, "%s cannot be used: %s. Fix it; it must be OpenAPI 3.0 or 3.1.", request.Spec, strings.Join(strings.Fields(err.Error()), " "))
		}
	}()
	d, err := load(ctx, project.Project{Root: request.Root}, request.Spec)
	if err != nil {
		return found, err
	}
	found.Files = d.files
	for _, path := range slices.Sorted(maps.Keys(d.Paths.Map())) {
		item := cmp.Or(d.Paths.Value(path), &openapi3.PathItem{})
		if err := miscased(item.Extensions, methods); err != nil {
			return found, fmt.Errorf("%s: %w", path, err)
		}
		for _, method := range slices.Sorted(maps.Keys(item.Operations())) {
			e := endpoint{d, item, item.GetOperation(method)}
			operation := e.operation(method, path)
			if response, given := request.Responses[operation.Name()]; given {
				operation.Breaches, err = e.judge(response)
				if err != nil {
					return found, fmt.Errorf("%s: %w", operation.Name(), err)
				}
			}
			found.Operations = append(found.Operations, operation)
		}
	}
	return found, nil
}

func load(ctx context.Context, p project.Project, spec string) (d *document, err error) {
	d = &document{project: p}
	loader := openapi3.NewLoader()
	loader.Context, loader.ReadFromURIFunc = ctx, d.read
	d.T, err = loader.LoadFromFile(p.Path(spec))
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(d.OpenAPI, "3.") {
		return nil, errors.New(`its "openapi" is not a version of 3`)
	}
	if len(d.files) > 1 && d.isModern() {
		d.InternalizeRefs(ctx, nil)
	}
	return d, nil
}

func (d *document) isModern() bool { return !strings.HasPrefix(d.OpenAPI, "3.0") }

// read is the loader's only way to a file.
func (d *document) read(_ *openapi3.Loader, location *url.URL) ([]byte, error) {
	if location.Host != "" || location.Scheme != "" && location.Scheme != "file" {
		return nil, fmt.Errorf("it refers to %s, and Probe fetches nothing; save that in the project", location.Redacted())
	}
	file, err := d.project.Relative(location.Path, d.project.Root)
	if err != nil {
		return nil, fmt.Errorf("it refers to %s, which is outside the project", location.Path)
	}
	text, err := maxFileSize.ReadFile(d.project.Path(file))
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", file, err)
	}
	if !slices.Contains(d.files, file) {
		d.files = append(d.files, file)
	}
	text = charset.ToUTF8(text)
	if !utf8.Valid(text) {
		return nil, fmt.Errorf("%s is not saved as UTF-8", file)
	}
	return constNull.ReplaceAll(text, []byte("${1}enum${2}[null]${3}")), nil
}
