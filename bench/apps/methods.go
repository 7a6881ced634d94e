package main

import (
	"context"
	"io/fs"
	"os"
	"regexp"
	"slices"
)

// methodsPerFile is how many times larger the sample of methods is than one of files, since their shares vary more.
const methodsPerFile = 3

// methodHead matches a method up to the brace that opens its body.
var methodHead = regexp.MustCompile(`(?m)^[ \t]+(?:(?:final|public|protected|private|static) +)+function +&?\w+\([^{;]*\{`)

// A method is the place where its body starts.
type method struct {
	file   string
	offset int
}

func methodsIn(app fs.FS, name string) ([]method, error) {
	code, err := fs.ReadFile(app, name)
	var methods []method
	for _, head := range methodHead.FindAllIndex(code, -1) {
		methods = append(methods, method{name, head[1]})
	}
	return methods, err
}

// sampleMethods gives each method a statement. A method that selects only the tests that read source is unreached.
func (e editor) sampleMethods(ctx context.Context, methods []method) (sample, error) {
	selections := make([][]string, len(methods))
	for i, m := range methods {
		var err error
		selections[i], err = e.selectedWhile(ctx, m.file, func(file string, text []byte) error {
			return os.WriteFile(file, slices.Concat(text[:m.offset], []byte(" $edited = true;"), text[m.offset:]), 0o600)
		})
		if err != nil {
			return sample{}, err
		}
	}
	return e.summarize(selections, nil), nil
}
