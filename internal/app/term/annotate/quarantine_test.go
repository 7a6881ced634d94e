package annotate

import (
	"slices"
	"testing"

	"probe/results"
)

func TestAFailureInQuarantineIsAWarningOfItsOwn(t *testing.T) {
	held := &results.Quarantine{Reason: "slow", Expires: "2027-02-01"}
	got := Lines([]results.Failure{
		{Test: "A::a", Message: "no", Cause: "x"},
		{Test: "A::b", Message: "no", Cause: "x", Forgiven: true, Quarantine: held},
	}, "/app", "/app")
	want := []string{"::error title=A%3A%3Aa::no", "::warning title=A%3A%3Ab failed in quarantine::Quarantined until 2027-02-01: slow%0Ano"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
