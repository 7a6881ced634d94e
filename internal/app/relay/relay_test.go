package relay

import (
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"probe/internal/base/environ"
)

func TestARequestKeepsEveryByte(t *testing.T) {
	sent := Request{
		Coordinator: "/a b/probe-coord", Cwd: "/caf\xe9", Args: []string{"", "A=1", "two\nlines", ""}, Env: environ.Env{"A=\xff", "B="},
		Umask: 0o27, Limits: environ.Limits{OpenFiles: 300, Others: "1/2 "}, StdoutIsTerminal: true, Width: 120,
	}
	if got, known := DecodeRequest(sent.Encode()); !known || !reflect.DeepEqual(got, sent) {
		t.Errorf("got %#v, want %#v", got, sent)
	}
}

func TestARequestOfAnotherVersionOrCutShortIsUnknown(t *testing.T) {
	whole := Request{Args: []string{"a", "b"}}.Encode()
	for _, body := range [][]byte{nil, append([]byte("9"), whole...), whole[:len(whole)-2], whole[:4]} {
		if got, known := DecodeRequest(body); known {
			t.Errorf("%q gave %#v", body, got)
		}
	}
}

func TestProbeImportsNextToNothing(t *testing.T) {
	listed, err := exec.Command("go", "list", "-deps", "-f", "{{.Standard}}:{{.ImportPath}}", "probe/cmd/probe").Output()
	if err != nil {
		t.Fatal(err)
	}
	allowed := []string{
		"golang.org/x/sys/unix", "golang.org/x/term",
		"probe/cmd/probe", "probe/internal/app/relay", "probe/internal/base/environ", "probe/internal/project/place",
	}
	for entry := range strings.FieldsSeq(string(listed)) {
		standard, name, _ := strings.Cut(entry, ":")
		if name == "net" || name == "regexp" || (standard != "true" && !slices.Contains(allowed, name)) {
			t.Errorf("probe imports %s, which slows every call", name)
		}
	}
}
