package samples

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"probe/results"
)

func TestLostFindsEachChange(t *testing.T) {
	var want, got any
	_ = json.Unmarshal([]byte(`{"kept":1,"renamed":1,"retyped":1,"short":[1,2],"deep":[{"dropped":false}],"flat":{}}`), &want)
	_ = json.Unmarshal([]byte(`{"kept":1,"added":1,"retyped":"1","short":[1],"deep":[{}],"flat":1}`), &got)
	if places := lost("", want, got); !slices.Equal(places, []string{".deep[0].dropped", ".flat{}", ".renamed", ".retyped", ".short[]"}) {
		t.Errorf("got %q", places)
	}
}

func TestEveryStoredDocumentHasASample(t *testing.T) {
	declaration, found := regexp.MustCompile(`store\.Document\[(\S+?)\]\{`), 0
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") || filepath.Dir(path) == "../../testkit/samples" {
			return err
		}
		source, err := os.ReadFile(path)
		tests, _ := os.ReadFile(filepath.Join(filepath.Dir(path), "samples_test.go"))
		for _, match := range declaration.FindAllStringSubmatch(string(source), -1) {
			found++
			if !strings.Contains(string(tests), "samples.Stored["+match[1]+"](") {
				t.Errorf("%s stores %s, and the samples_test.go beside it opens no sample of that", path, match[1])
			}
		}
		return err
	})
	if err != nil || found == 0 {
		t.Errorf("found %d documents: %v", found, err)
	}
}

func TestResults(t *testing.T) {
	for _, name := range []string{"failed", "coverage", "profile", "get_failures"} {
		text := Text(t, "result/"+name+".json", 1)
		result, err := results.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		Holds(t, text, result)
	}
}
