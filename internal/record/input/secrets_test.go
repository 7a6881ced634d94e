package input

import (
	"os"
	"slices"
	"strings"
	"testing"

	"probe/internal/project"
)

// bootsWith is an app that boots with one .env file.
type bootsWith struct {
	Boots
	file string
}

func (b bootsWith) Dotenv() ([]string, map[string]string) { return []string{b.file}, nil }

func TestOnlyDotenvKeysThatMayCoverAShortSecretNeedTheCacheKey(t *testing.T) {
	t.Parallel()
	for _, file := range []string{".env", ".env.ci"} {
		p := project.Project{Root: t.TempDir(), Home: t.TempDir()}
		if err := os.WriteFile(p.Path(file), []byte("DOOR_PIN=4711\nDOOR_CODE=\"a${DOOR_PIN}\"\nAPP_ENV=local\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		runtimeDir, err := p.EnsureRuntimeDir()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = os.RemoveAll(runtimeDir) })

		values := NewValues(t.Context(), Sources{Project: p, Boots: bootsWith{file: file}, IsDisposable: func(string) bool { return true }})
		for name, want := range map[string]bool{"DOOR_PIN": true, "DOOR_CODE": true, "APP_ENV": false} {
			if values.NeedsCacheKey(Dotenv.Of(name)) != want {
				t.Errorf("%s in %s needs the key: %v, want %v", name, file, !want, want)
			}
		}
	}
}

func TestOnlyAFileOfTheRepositoryPublishesASecret(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		file string
		// tracked is nil where git cannot tell.
		tracked     map[string]bool
		isPublished bool
	}{
		{".env.testing", map[string]bool{".env.testing": true}, true},
		{".env.testing", map[string]bool{}, false},
		{".env.example", map[string]bool{}, false},
		{"compose.override.yaml", map[string]bool{}, false},
		{".env.example", nil, true},
		{"compose.yaml", nil, true},
		{".env.testing", nil, false},
		{".env.ci", nil, false},
	} {
		s := Sources{Project: project.Project{Root: t.TempDir()}, IsDisposable: func(string) bool { return false }}
		if err := os.WriteFile(s.Project.Path(c.file), []byte("DOOR_PIN=4711\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		s.Tracked = func() map[string]bool { return c.tracked }
		s.Committed = func(string) []byte { return []byte("DOOR_PIN=4711\r\n") }
		if names := s.unpublished([]Secret{{"DOOR_PIN", "4711"}}); slices.Contains(names, "DOOR_PIN") == c.isPublished {
			t.Errorf("with %s and the tracked files %v, the secrets are %q", c.file, c.tracked, names)
		}

		s.Tracked = func() map[string]bool {
			t.Errorf("git was asked about %s, which does not have the secret", c.file)
			return nil
		}
		s.unpublished([]Secret{{"API_TOKEN", "0815"}})
	}
}

func TestAnEditThatIsNotCommittedPublishesNoSecret(t *testing.T) {
	t.Parallel()
	for _, file := range []string{".env.ci", ".env.staging"} {
		s := Sources{
			Project: project.Project{Root: t.TempDir()}, Boots: bootsWith{file: file}, IsDisposable: func(string) bool { return false },
			Tracked:   func() map[string]bool { return map[string]bool{file: true} },
			Committed: func(string) []byte { return []byte("DOOR_PIN=0000\n") },
		}
		for pin, want := range map[string]bool{"0000": false, "4711": true} {
			if err := os.WriteFile(s.Project.Path(file), []byte("DOOR_PIN="+pin+"\n"), 0o600); err != nil {
				t.Fatal(err)
			}
			if got := NewValues(t.Context(), s).NeedsCacheKey(Dotenv.Of("DOOR_PIN")); got != want {
				t.Errorf("%s in %s needs the key: %v, want %v", pin, file, got, want)
			}
			if private := s.PrivateValues(); slices.Contains(private, Secret{"DOOR_PIN", pin}) != want {
				t.Errorf("with %s in %s, the private values are %v", pin, file, private)
			}
		}
	}
}

func TestFactsStoredTogetherFollowEachValueAndTheCacheKey(t *testing.T) {
	t.Parallel()
	p, stretcher := project.Project{Root: t.TempDir()}, new(Stretcher)
	together := func(cacheKey, pin string) string {
		sources := Sources{Project: p, Boots: bootsWith{file: ".env"}, Disk: NewDisk(p), Stretcher: stretcher, Env: []string{KeyVariable + "=" + cacheKey}}
		return NewValues(t.Context(), sources).StoredTogether(map[Key]string{Variable.Of("DOOR_PIN"): pin, Variable.Of("LANG"): "1234"})
	}
	one, other := strings.Repeat("a", minCacheKey), strings.Repeat("b", minCacheKey)
	seen := map[string]bool{}
	for _, cacheKey := range []string{"", one, other} {
		for _, pin := range []string{"4711", "0815"} {
			hash := together(cacheKey, pin)
			if seen[hash] || hash != together(cacheKey, pin) {
				t.Errorf("the key %q and the value %s gave %s, which is not their own", cacheKey, pin, hash)
			}
			seen[hash] = true
		}
	}
}
