package daemon

import (
	"encoding/json"
	"testing"

	"probe/internal/suite"
	"probe/internal/testkit/samples"
	"probe/internal/tool"
)

func TestSamples(t *testing.T) {
	request := samples.Text(t, "socket/request.json", protocolVersion)
	var in suite.Input
	if err := json.Unmarshal(request, &in); err != nil {
		t.Fatal(err)
	}
	again, err := encodeRequest(tool.Tool{Name: "run_affected"}, in, samples.Decode[caller](t, samples.Field(t, request, "caller")))
	if err != nil {
		t.Fatal(err)
	}
	samples.Holds(t, request, json.RawMessage(again))
	samples.Decode[frame](t, samples.Text(t, "socket/accepted.json", protocolVersion))
	samples.Decode[frame](t, samples.Text(t, "socket/result.json", protocolVersion))
}
