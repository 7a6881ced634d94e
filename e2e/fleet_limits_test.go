package e2e

import (
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"probe/jobs"
)

func TestAnAccountWithOneSizedStreamServesEveryPipeline(t *testing.T) {
	t.Parallel()
	p := newProject(t, "phpunit", "cart")
	b := p.startBroker()
	account := b.server.GlobalAccount()
	must(t, account.UpdateJetStreamLimits(map[string]server.JetStreamAccountLimits{
		"": {MaxMemory: 10 << 20, MaxStore: 10 << 20, MaxStreams: 1, MaxConsumers: -1, MaxAckPending: -1, MaxBytesRequired: true},
	}))
	killed, err := jobs.Connect(t.Context(), jobs.Options{URL: b.address, Token: fleetToken, Project: "killed"})
	must(t, err)
	must(t, killed.Declare(t.Context()))
	killed.Close()

	p.env["PROBE_TOKEN"] = fleetToken
	for _, pipeline := range []string{"one", "two"} {
		p.env["PROBE_FLEET_NAME"] = pipeline
		p.probe("passed", "run_affected", "--all", "--nats="+b.address, "--wait=5s")
		if left := account.JetStreamUsage().Streams; left != 0 {
			t.Errorf("pipeline %s left %d streams", pipeline, left)
		}
	}
}
