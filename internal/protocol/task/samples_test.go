package task

import (
	"testing"

	"probe/internal/testkit/samples"
	"probe/jobs"
)

func sampledJob[Payload any](t *testing.T, kind string) {
	t.Helper()
	job := samples.Decode[jobs.Job](t, samples.Text(t, "nats/"+kind+"-job.json", jobs.Version))
	samples.Decode[Payload](t, job.Payload)
}

func sampled[Payload, Answer any](t *testing.T, kind string) {
	t.Helper()
	sampledJob[Payload](t, kind)
	samples.Decode[Answer](t, samples.Text(t, "nats/"+kind+"-result.json", jobs.Version))
}

func TestSamples(t *testing.T) {
	sampled[BootQuery, Boot](t, KindBoot)
	sampled[Browse, Browsed](t, KindBrowse)
	sampled[Compile, Compiled](t, KindCompile)
	sampled[Control, Controlled](t, KindControl)
	sampled[Coverage, Covered](t, KindCoverage)
	sampled[Discover, Discovered](t, KindDiscover)
	sampled[Mutant, Tried](t, KindMutant)
	sampled[OpenAPI, Operations](t, KindOpenAPI)
	sampled[Prune, Pruned](t, KindPrune)
	sampled[Setup, Routes](t, KindRoutes)
	sampled[Snippet, Evaluated](t, KindSnippet)
	sampled[Tests, Recorded](t, KindTests)
	sampledJob[Setup](t, KindWarm)
	samples.Decode[Progress](t, samples.Text(t, "nats/progress.json", jobs.Version))
}
