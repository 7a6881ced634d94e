package workspace

import "testing"

func TestOpcacheIsOnOnlyWhereItPays(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		settings Settings
		job      Job
		want     bool
	}{
		"a short run":            {Settings{Opcache: true}, Job{}, false},
		"a long run":             {Settings{Opcache: true}, Job{ManyForks: true}, true},
		"a daemon":               {Settings{Opcache: true, Resident: true}, Job{}, true},
		"a CI job":               {Settings{Opcache: true, Carry: true}, Job{}, true},
		"a fleet":                {Settings{Opcache: true, Remote: true}, Job{}, true},
		"switched off":           {Settings{Resident: true}, Job{ManyForks: true}, false},
		"measuring":              {Settings{Opcache: true, Resident: true, Measure: true}, Job{Verdicts: true}, false},
		"discovery for coverage": {Settings{Opcache: true, Resident: true, Measure: true}, Job{}, true},
	} {
		if got := c.settings.Setup(c.job).Opcache; got != c.want {
			t.Errorf("%s: opcache is %v, want %v", name, got, c.want)
		}
	}
}
