// Package environ holds a process environment as a value. The daemon serves callers whose
// environments differ from its own, so nothing that answers a call reads os.Getenv.
package environ

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Env is a list of NAME=VALUE pairs. In JSON it is one base64 string, since values need not be UTF-8.
type Env []string

// Get returns a variable's value, or "".
func (e Env) Get(name string) string {
	for _, pair := range slices.Backward(e) {
		if len(pair) > len(name) && pair[len(name)] == '=' && pair[:len(name)] == name {
			return pair[len(name)+1:]
		}
	}
	return ""
}

// Truthy reports whether a variable is set to anything but an empty string, 0 or false.
func (e Env) Truthy(name string) bool {
	value := strings.ToLower(e.Get(name))
	return value != "" && value != "0" && value != "false"
}

// Keep returns the variables whose names pass the test.
func (e Env) Keep(test func(name string) bool) Env {
	return slices.DeleteFunc(slices.Clone(e), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return !test(name)
	})
}

// With returns a copy in which the given NAME=VALUE pairs are set.
func (e Env) With(pairs ...string) Env {
	return append(e.Keep(func(name string) bool {
		return !slices.ContainsFunc(pairs, func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
	}), pairs...)
}

// LookPath finds a program as a shell in dir would, and returns "" if there is none.
func (e Env) LookPath(program, dir string) string {
	folders := filepath.SplitList(e.Get("PATH"))
	if strings.Contains(program, "/") {
		folders = []string{""}
	}
	for _, folder := range folders {
		path := filepath.Join(folder, program)
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return path
		}
	}
	return ""
}

// MarshalJSON implements json.Marshaler.
func (e Env) MarshalJSON() ([]byte, error) { return json.Marshal([]byte(strings.Join(e, "\x00"))) }

// UnmarshalJSON implements json.Unmarshaler.
func (e *Env) UnmarshalJSON(data []byte) error {
	var packed []byte
	if err := json.Unmarshal(data, &packed); err != nil {
		return err
	}
	*e = strings.FieldsFunc(string(packed), func(r rune) bool { return r == 0 })
	return nil
}
