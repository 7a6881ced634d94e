package standby

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"probe/internal/base/atomicfile"
	"probe/internal/project/tree"
	"probe/internal/protocol/task"
	"probe/internal/runner/executor/event"
	"probe/internal/runner/executor/fork"
)

// list has the classes that small jobs have loaded. The slots of a checkout share it as a file, since any may get the next job.
// It only saves time, so a failure to read or write it is no error.
type list struct {
	// Key identifies the jobs, and Packages the part of that which says where a class comes from.
	Key      string                        `json:"key"`
	Packages tree.Hash                     `json:"packages"`
	Classes  map[string]event.PackageClass `json:"classes"`
	// Scripts has the packages' other scripts that the jobs have loaded, which may compute a class's name too.
	Scripts map[string]bool `json:"scripts"`
	// version is the hash of the file.
	version tree.Hash
}

func listFile(host *fork.Host) string { return filepath.Join(filepath.Dir(host.Dir), "standby.json") }

// packagesOf identifies all that decides from which file Composer loads a package's class.
func packagesOf(launcher fork.Launcher, setup task.Setup) tree.Hash {
	digest := tree.NewDigest()
	digest.Add(launcher.Caller.PHP, launcher.Project.Root, setup.Vendor, setup.Packages)
	for _, name := range []string{"autoload.php", "composer/autoload_real.php", "composer/autoload_static.php"} {
		digest.Add(fmt.Sprint(tree.Stat(filepath.Join(launcher.Project.Path(setup.Vendor), name))))
	}
	return digest.Sum()
}

// keyOf adds what decides the methods that a job hooks.
func keyOf(packages tree.Hash, setup task.Setup) string {
	return fmt.Sprint(packages, setup.Framework, setup.Prepared, setup.Profile, setup.Record != nil)
}

func (l *list) read(host *fork.Host) {
	text, _ := os.ReadFile(listFile(host))
	if version := tree.HashBytes(text); version != l.version {
		*l = list{version: version}
		if json.Unmarshal(text, l) != nil {
			l.Classes = nil
		}
	}
}

// add joins a fork's classes to those of its like. It replaces those of any other job.
func (l *list) add(host *fork.Host, loaded list) {
	if l.has(loaded) {
		return
	}
	l.read(host)
	if l.Key == loaded.Key {
		all := map[string]event.PackageClass{}
		maps.Copy(all, l.Classes)
		maps.Copy(all, loaded.Classes)
		loaded.Classes = all
		maps.Copy(loaded.Scripts, l.Scripts)
	}
	text, err := json.Marshal(loaded)
	if err == nil && atomicfile.Write(listFile(host), text, atomicfile.Options{Draft: "draft-" + filepath.Base(host.Dir), Mode: 0o600}) == nil {
		*l = loaded
		l.version = tree.HashBytes(text)
	}
}

func (l *list) has(loaded list) bool {
	for name, class := range loaded.Classes {
		known := l.Classes[name]
		if known.File != class.File || !slices.Equal(known.Needs, class.Needs) || !maps.Equal(known.Hooks, class.Hooks) {
			return false
		}
	}
	for script := range loaded.Scripts {
		if !l.Scripts[script] {
			return false
		}
	}
	return l.Key == loaded.Key
}

// signatures is settled if any later write to one of the files will change its signature.
func (l *list) signatures(now time.Time) (files map[string]tree.Signature, settled bool) {
	files, settled = make(map[string]tree.Signature, len(l.Classes)), true
	for _, class := range l.Classes {
		files[class.File] = tree.Stat(class.File)
		settled = settled && files[class.File].Predates(now)
	}
	return files, settled
}
