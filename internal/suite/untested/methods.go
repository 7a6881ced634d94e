package untested

import (
	"bytes"
	"slices"
	"strings"

	"probe/internal/project"
	"probe/internal/project/tree"
	"probe/internal/record/input"
	"probe/internal/record/outline"
)

// printLength is that of a method's fingerprint in the baseline.
const printLength = 8

// method is a function that a file declares, with a fingerprint of its name and all of its code.
type method struct {
	key         input.Key
	fingerprint string
}

// methodsIn reads a file's methods. A view has none.
func methodsIn(p project.Project, file string) (methods []method) {
	var text bytes.Buffer
	if strings.HasSuffix(file, ".blade.php") || tree.ReadFile(p.Path(file), &text) != nil || !bytes.Contains(text.Bytes(), []byte("function")) {
		return nil
	}
	bodies := outline.Of(text.Bytes()).Bodies
	for at, body := range bodies {
		if strings.Contains(body.Name, "#") {
			continue
		}
		digest := tree.NewDigest()
		for _, inner := range bodies[at:] {
			if inner.Start > body.End {
				break
			}
			digest.Add(inner.Name, string(inner.Hash))
		}
		methods = append(methods, method{input.BodyOf(file, body.Name), string(digest.Sum())[:printLength]})
	}
	return methods
}

func fingerprintsOf(methods []method) string {
	fingerprints := make([]string, len(methods))
	for i, method := range methods {
		fingerprints[i] = method.fingerprint
	}
	return strings.Join(fingerprints, " ")
}

// methodNamed takes apart an entry of the untested list, unless that is a file.
func methodNamed(entry string) (key input.Key, isMethod bool) {
	name, file, isMethod := strings.Cut(entry, "() in ")
	return input.BodyOf(file, name), isMethod
}

// KeyOf returns the input that a test has if it reaches an entry of the untested list.
func KeyOf(entry string) input.Key {
	if key, isMethod := methodNamed(entry); isMethod {
		return key
	}
	return input.File.Of(entry)
}

// methods lists, sorted, the changed methods that no test has entered, in the files that some test loads with markers and none without.
func (s Search) methods() (names []string) {
	idle, files := map[input.Key]bool{}, map[string]bool{}
	for _, key := range s.Edits.Methods {
		file, _ := key.Body()
		idle[key], files[file] = true, true
	}
	if len(idle) == 0 {
		return nil
	}
	marked, unmarked := map[string]bool{}, map[string]bool{}
	for _, test := range s.Catalog.Files {
		for key := range s.Records.Validator.Inputs(test.Path) {
			switch {
			case key.Kind == input.Body:
				delete(idle, key)
			case key.Kind == input.Shape && files[key.Name]:
				marked[key.Name] = true
			case key.Kind == input.Unmarked && files[key.Name]:
				unmarked[key.Name] = true
			}
		}
	}
	for key := range idle {
		if file, _ := key.Body(); marked[file] && !unmarked[file] && s.Records.Values.HasBody(key) {
			names = append(names, key.Describe())
		}
	}
	slices.Sort(names)
	return names
}
