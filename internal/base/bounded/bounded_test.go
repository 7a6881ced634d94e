package bounded

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestTheLimitItselfIsTaken(t *testing.T) {
	path, want := t.TempDir()+"/file", strings.Repeat("x", int(MiB))
	if err := errors.Join(os.WriteFile(path, []byte(want), 0o600), os.Symlink(path, path+"-link")); err != nil {
		t.Fatal(err)
	}
	if got, err := MiB.ReadFile(path + "-link"); err != nil || string(got) != want {
		t.Errorf("a file gave %d bytes, %v", len(got), err)
	}
	if got, err := MiB.Read(strings.NewReader(want)); err != nil || string(got) != want {
		t.Errorf("a stream gave %d bytes, %v", len(got), err)
	}
}

func TestRefusals(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(os.WriteFile(dir+"/large", nil, 0o600), os.Truncate(dir+"/large", int64(MiB)+1), syscall.Mkfifo(dir+"/pipe", 0o600)); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]error{
		dir + "/large":   Refusal("it has 1048577 bytes, and the limit is 1 MiB"),
		dir + "/pipe":    Refusal("it is not a regular file"),
		"/dev/zero":      Refusal("it is not a regular file"),
		dir:              syscall.EISDIR,
		dir + "/missing": fs.ErrNotExist,
	} {
		if got, err := MiB.ReadFile(path); got != nil || !errors.Is(err, want) || strings.Contains(err.Error(), path) {
			t.Errorf("%s gave %d bytes and %v, want %v", path, len(got), err, want)
		}
	}
	if got, err := MiB.Read(rand.Reader); got != nil || !errors.Is(err, Refusal("it has more than the limit of 1 MiB")) {
		t.Errorf("an endless stream gave %d bytes, %v", len(got), err)
	}
}
