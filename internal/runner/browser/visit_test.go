package browser

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"testing"
	"time"

	"probe/internal/protocol/task"
)

// lapsing is a context whose time is up in the moment when a visit has first read its page.
type lapsing struct {
	context.Context
	cancel context.CancelFunc
	visit  *visit
}

func (l lapsing) Err() error {
	if l.visit.content.Texts != nil {
		l.cancel()
	}
	return l.Context.Err()
}

func TestPageReadAtTheTimeLimitIsJudged(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<p>Hello</p>")) }))
	defer server.Close()
	binary, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatalf("run `make setup`: %v", err)
	}
	chromium, err := Launch(t.Context(), binary, os.Environ())
	if err != nil {
		t.Fatal(err)
	}
	defer chromium.Close()
	opened, err := chromium.takeTab()
	if err != nil {
		t.Fatal(err)
	}
	defer opened.close()

	ctx, cancel := context.WithTimeout(opened.ctx, time.Minute)
	defer cancel()
	v := &visit{tab: opened, request: task.Browse{Contains: []string{"Goodbye"}}}
	v.ctx = lapsing{ctx, cancel, v}
	if err := v.open(server.URL); err != nil {
		t.Fatal(err)
	}
	if failures, err := v.judge(); len(failures) != 1 {
		t.Errorf("got %q and %v, want the missing text", failures, err)
	}
}
