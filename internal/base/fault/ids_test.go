package fault

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

// Go converts a string literal to an ID without complaint, and the manual's test would not know of it.
func TestNoErrorHasALiteralID(t *testing.T) {
	files := token.NewFileSet()
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(source) {
			call, isCall := node.(*ast.CallExpr)
			if !isCall || types.ExprString(call.Fun) != "fault.New" {
				continue
			}
			if id, isLiteral := call.Args[0].(*ast.BasicLit); isLiteral {
				t.Errorf("%s: use a constant of ids.go for %s", files.Position(id.Pos()), id.Value)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
