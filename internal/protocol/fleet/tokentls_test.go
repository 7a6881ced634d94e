package fleet

import (
	"errors"
	"strings"
	"testing"

	"probe/internal/base/environ"
	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/jobs"
)

const longToken = "0123456789abcdef0123456789abcdef"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func optionsFor(t *testing.T, url, token string) jobs.Options {
	t.Helper()
	options, err := Network{NATS: url, token: token}.Options(project.Project{}, "test")
	check(t, err)
	return options
}

func connect(t *testing.T, options jobs.Options) error {
	t.Helper()
	queue, err := jobs.Connect(t.Context(), options)
	if err == nil {
		queue.Close()
	}
	return err
}

func TestListeningBeyondLoopbackIsEncryptedByTheToken(t *testing.T) {
	if _, err := (Network{Listen: "0.0.0.0:0"}).Complete(environ.Env{TokenVariable + "=short"}, "/"); err == nil || fault.From(err).ID != fault.NoToken {
		t.Errorf("a short token: %v", err)
	}
	broker, inside, err := Network{Listen: "0.0.0.0:0", token: longToken}.Host(project.Project{}, t.TempDir())
	check(t, err)
	defer broker.Stop()

	options := optionsFor(t, inside.NATS, longToken)
	check(t, connect(t, options))
	options.AllowPlain = false
	check(t, connect(t, options))
	// The handshake fails before the token is sent.
	if err := connect(t, optionsFor(t, inside.NATS, longToken+"x")); !errors.Is(err, jobs.ErrRefused) || !strings.Contains(err.Error(), "neither this token") {
		t.Errorf("another token: %v", err)
	}
}

func TestTheTokenLeavesTheMachineOnlyUnderTLS(t *testing.T) {
	broker, err := jobs.StartBroker(jobs.BrokerOptions{Dir: t.TempDir(), Token: longToken})
	check(t, err)
	defer broker.Stop()
	for url, want := range map[string]error{"nats://broker.invalid": jobs.ErrNoTLS, "nats://own@broker.invalid": nil, broker.URL(): nil} {
		// The terms are those for the URL, and the broker that answers is the test's own.
		options := optionsFor(t, url, longToken)
		options.URL = broker.URL()
		if err := connect(t, options); !errors.Is(err, want) {
			t.Errorf("%s: %v, want %v", url, err, want)
		}
	}
}
