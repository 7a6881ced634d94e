package pipeline

import (
	"slices"
	"testing"
)

func refusals(receipt *Run, serverVerified bool, steps ...Step) (ids []string) {
	g := gate{VerifyInput: VerifyInput{ServerVerified: serverVerified}, declared: Pipeline{Steps: steps}, receipt: receipt}
	g.examine()
	for _, refusal := range g.refusals {
		ids = append(ids, refusal.ID)
	}
	return ids
}

func TestOnlyServerVerifiedRefusesAReceiptWithoutADigest(t *testing.T) {
	receipt := &Run{Coverage: covered, Steps: []Entry{{ID: "a", Verdict: Passed}}}
	for strict, want := range map[bool][]string{false: nil, true: {"declaration_unknown"}} {
		if got := refusals(receipt, strict, Step{ID: "a"}); !slices.Equal(got, want) {
			t.Errorf("with server_verified %v the refusals are %v", strict, got)
		}
	}
}

func TestServerVerifiedLeavesAsideOnlySkills(t *testing.T) {
	receipt := &Run{Coverage: covered, Digest: "d", Steps: []Entry{{ID: "a", Verdict: Passed}, {ID: "b", Kind: Skill, Verdict: Acknowledged}}}
	for name, c := range map[string]struct {
		steps []Step
		want  []string
	}{
		"a skill beside a pass":         {[]Step{{ID: "a"}, {ID: "b", Kind: Skill}}, nil},
		"a skill alone":                 {[]Step{{ID: "b", Kind: Skill}}, []string{"unverified"}},
		"a skill that is now a command": {[]Step{{ID: "a"}, {ID: "b", Kind: Shell}}, []string{"unverified"}},
	} {
		if got := refusals(receipt, true, c.steps...); !slices.Equal(got, c.want) {
			t.Errorf("%s: the refusals are %v, want %v", name, got, c.want)
		}
	}
}
