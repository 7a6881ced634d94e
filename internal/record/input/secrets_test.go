package input

import (
	"os"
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
