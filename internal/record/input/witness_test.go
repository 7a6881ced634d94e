package input

import (
	"maps"
	"testing"

	"probe/internal/project"
)

// configured is an app whose config keys have these hashes.
type configured struct {
	Boots
	config map[Key]string
}

func (c configured) Dotenv() ([]string, map[string]string) { return nil, nil }

func (c configured) Output(_ string, key Key) string { return c.config[key] }

func (c configured) AnyMayRead(string) bool { return false }

func TestAWitnessSparesSlowHashesOnlyWhileEveryValueIsTheSame(t *testing.T) {
	t.Parallel()
	p := project.Project{Root: t.TempDir()}
	newProcess := func(config map[Key]string) *Values {
		return NewValues(t.Context(), Sources{Project: p, Disk: NewDisk(p), Stretcher: &Stretcher{}, Boots: configured{config: config}})
	}
	config := map[Key]string{Config.Of("app.key"): "1", Config.Of("mail.password"): "2", Config.Of("services.token"): "3"}
	first := newProcess(config)
	stored := first.StoredAll(config)
	key, value, isWorthIt := first.Witness(maps.All(stored))
	if !isWorthIt {
		t.Fatal("there is no witness")
	}

	for _, appKey := range []string{"1", "other"} {
		config[Config.Of("app.key")] = appKey
		next := newProcess(config)
		next.UseWitnesses(maps.All(map[Key]string{key: value}))
		isSame := appKey == "1"
		for member, hash := range config {
			if next.sources.Stretcher.knows(member, hash, next.Value(Packages.Key())) != isSame {
				t.Errorf("with the key %q, %s is spared: %v", appKey, member, !isSame)
			}
		}
		if maps.Equal(next.StoredAll(config), stored) != isSame {
			t.Errorf("with the key %q, the stored values are the same: %v", appKey, !isSame)
		}
	}
}
