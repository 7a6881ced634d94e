package executor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"probe/internal/protocol/task"
)

// hotList names the file in which a slot lists the scripts that it has compiled. It lies beside
// the slot's folder, for the other slots and for the next daemon.
const hotList = ".hot"

// shareScripts writes the slot's list when it has grown.
func (s *Slot) shareScripts() {
	if scripts := s.worker.Scripts(); len(scripts) > s.shared {
		s.shared = len(scripts)
		_ = os.WriteFile(s.dir+hotList, []byte(strings.Join(scripts, "\n")), 0o600)
	}
}

// warm compiles the classes that any slot of this checkout has used, and that this one lacks.
func (j job) warm(setup task.Setup) error {
	runtime, err := j.worker.Start(j.ctx, j.spec(setup))
	if err != nil || !runtime.Opcache {
		return err
	}
	lists, _ := filepath.Glob(filepath.Join(filepath.Dir(j.dir), "*"+hotList))
	var wanted []string
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		wanted = append(wanted, strings.Split(string(text), "\n")...)
	}
	slices.Sort(wanted)
	wanted = slices.DeleteFunc(slices.Compact(wanted), func(script string) bool {
		return !strings.HasPrefix(script, j.project.Root+"/") || j.worker.HasCompiled(script)
	})
	// What is left after a warm-up holds no class, and is not worth another fork.
	if len(wanted) == 0 || slices.Equal(wanted, j.unwarmed) {
		return nil
	}
	if _, err = j.fork(phpJob{Setup: setup, Task: task.KindWarm, Scripts: wanted}, nil); err == nil {
		j.unwarmed = slices.DeleteFunc(wanted, j.worker.HasCompiled)
	}
	return err
}
