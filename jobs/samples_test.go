package jobs

import (
	"testing"

	"probe/internal/testkit/samples"
)

func TestSamples(t *testing.T) {
	samples.Decode[Offer](t, samples.Text(t, "nats/offer.json", Version))
	samples.Decode[Presence](t, samples.Text(t, "nats/presence.json", Version))
	samples.Decode[queued](t, samples.Text(t, "nats/tests-job.json", Version))

	c := claim{queue: &Queue{project: "3158e35572d3b7c8"}, job: Job{Run: "rhp7ptem", ID: "1"}, runner: "local-1@3zuzgizu", id: "THUSBOICWYXYIGG5XZB5TYQJB6"}
	msg := c.message(string(Result), []byte(`{"dropped":[],"kept":[]}`))
	msg.Header.Set(headerPiece, "1")
	samples.Holds(t, samples.Text(t, "nats/report.json", Version), map[string]any{"subject": msg.Subject, "header": msg.Header, "data": string(msg.Data)})
}
