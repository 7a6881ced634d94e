package tree

import (
	"errors"
	"testing"
	"time"
)

func TestACachedValueIsReusedOnlyWhileItsSignaturePredatesTheRead(t *testing.T) {
	written := time.Unix(1000, 1)
	first, second := Signature{Size: 1, Ctime: written.UnixNano()}, Signature{Size: 2, Ctime: written.UnixNano()}
	var cache Cache[int]
	reads := 0
	for _, step := range []struct {
		name  string
		stamp Stamp
		want  int
	}{
		{"just written", NewStamp(written, first), 1},
		{"the last read may have missed a write", NewStamp(written.Add(time.Second), first), 2},
		{"unchanged", NewStamp(written.Add(time.Minute), first), 2},
		{"changed", NewStamp(written.Add(time.Minute), second), 3},
	} {
		got := cache.GetStamped("file", step.stamp, func() int {
			reads++
			return reads
		})
		if got != step.want {
			t.Errorf("%s: got read %d, want %d", step.name, got, step.want)
		}
	}
}

func TestAFailedReadIsNotCached(t *testing.T) {
	var cache Cache[string]
	path := t.TempDir() + "/missing"
	if _, err := cache.Load(path, func() (string, error) { return "half", errors.New("failed") }); err == nil {
		t.Fatal("the error was lost")
	}
	if got := cache.Get(path, func() string { return "whole" }); got != "whole" {
		t.Errorf("got %q", got)
	}
}
