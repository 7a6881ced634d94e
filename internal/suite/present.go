package suite

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"probe/internal/input"
	"probe/internal/tree"
)

// present answers each key with its value now, asking once. It is for one goroutine.
type present struct {
	*session
	environment input.Environment
	values      map[string]string
	// lastWrite is the newest signature among the files behind Tree and Vendor.
	lastWrite tree.Signature
	groups    func() map[string][]string
	// gitFiles has, for each folder in which a test asked git, the files that hold that repository's history.
	gitFiles map[string][]string
}

func (s *session) newPresent() *present {
	return &present{
		session: s, environment: s.environmentOf(input.HashVariables(s.call.Env)), values: map[string]string{},
		groups: sync.OnceValue(s.loadedTogether), gitFiles: map[string][]string{},
	}
}

func (s *session) environmentOf(variables map[string]string) input.Environment {
	return input.NewEnvironment(variables, s.call.Config.IncidentalVariables)
}

// prefetch reads files and folders side by side.
func (p *present) prefetch(keys []string) {
	values, workers := make([]string, len(keys)), runtime.GOMAXPROCS(0)
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			for i := worker; i < len(keys); i += workers {
				values[i] = p.disk.Value(keys[i], p.toolchain.Vendor)
			}
		})
	}
	group.Wait()
	for i, key := range keys {
		p.values[key] = values[i]
	}
}

func (p *present) value(key string) string { return p.valueIn(p.environment, key) }

// valueSince is the value to hold against a recorded one.
func (p *present) valueSince(key, was string) string {
	if input.IsOutput(key) || key == input.Effects || strings.HasPrefix(key, input.Unasked) {
		return p.outputSince(key, was)
	}
	return p.value(key)
}

// valueIn is the value for a runner with these variables.
func (p *present) valueIn(environment input.Environment, key string) string {
	if value, answers := environment.Value(key); answers {
		return value
	}
	value, known := p.values[key]
	if !known {
		value = p.read(key)
		p.values[key] = value
	}
	return value
}

func (p *present) read(key string) string {
	switch kind, name := input.Split(key); {
	case input.OnDisk(key):
		return p.disk.Value(key, p.toolchain.Vendor)
	case input.IsOutput(key):
		return p.boot.Answers[key]
	case kind == input.Command:
		return p.commandOutput(name)
	case strings.HasPrefix(key, input.CommandReads):
		return p.commandReads(key[len(input.CommandReads):])
	case kind == input.PHP:
		return p.boot.PHP[key]
	case kind == input.Unit:
		return input.Short(tree.Sum(p.groups()[name]...))
	}
	return p.readWhole(key)
}

func (p *present) readWhole(key string) string {
	switch key {
	case input.Runner:
		return p.setup.Runner + " " + p.config.Path
	case input.Packages:
		return p.disk.Value(input.File+p.packageList(), p.toolchain.Vendor)
	case input.ClassMap:
		return input.Short(p.scanner.Hash(p.call.Project.Path(p.toolchain.Vendor + "/composer/autoload_classmap.php")))
	case input.Vendor:
		value, newest := p.disk.Packages(p.toolchain.Vendor)
		p.saw(newest)
		return value
	case input.Names, input.Tree, input.DataSets:
		return p.readTree(key)
	case input.Assets:
		digest, assets := tree.NewDigest(), p.backdrop()
		for _, asset := range slices.Sorted(maps.Keys(assets)) {
			digest.Add(asset, assets[asset])
		}
		return input.Short(digest.Sum())
	}
	return ""
}

func (p *present) readTree(key string) string {
	digest := tree.NewDigest()
	files := p.snapshot.Files
	if key != input.DataSets {
		files = slices.Concat(files, p.storedFiles())
	}
	for _, file := range files {
		isDataSet := strings.HasSuffix(file.Path, "/Datasets.php") || (strings.Contains(file.Path, "/Datasets/") && path.Ext(file.Path) == ".php")
		if p.isReport(file.Path) || (key == input.DataSets && !isDataSet) {
			continue
		}
		if digest.Add(file.Path); key == input.Tree {
			value, signature := p.disk.File(file.Path, p.toolchain.Vendor)
			digest.Add(value)
			p.saw(signature)
		}
	}
	return input.Short(digest.Sum())
}

// storedFiles lists what Laravel's storage folder holds besides scratch files. A snapshot leaves it out.
func (p *present) storedFiles() (files []tree.File) {
	if !p.toolchain.Laravel {
		return nil
	}
	// A folder that cannot be read is one that no test reads.
	_ = fs.WalkDir(os.DirFS(p.call.Project.Root), "storage", func(name string, entry fs.DirEntry, err error) error {
		if name == "storage/logs" || name == "storage/framework" {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			files = append(files, tree.File{Path: name})
		}
		return nil
	})
	return files
}

func (p *present) saw(signature tree.Signature) {
	if signature.Ctime > p.lastWrite.Ctime {
		p.lastWrite = signature
	}
}

// heldSince reports whether the values of Tree, Vendor and Names were the same from then until now.
func (p *present) heldSince(then time.Time) bool {
	now, err := p.scanner.Scan(p.skipped())
	if err != nil {
		return false
	}
	paths := func(snapshot *tree.Snapshot) (paths []string) {
		for _, file := range snapshot.Files {
			if !p.isReport(file.Path) {
				paths = append(paths, file.Path)
			}
		}
		return paths
	}
	return slices.Equal(paths(now), paths(p.snapshot)) && (p.lastWrite == tree.Signature{} || p.lastWrite.Predates(then))
}

// common lists the keys that every test depends on.
func (p *present) common(environment input.Environment) []string {
	keys := []string{input.Runner, input.Packages, input.Variables}
	if p.toolchain.Pest {
		keys = append(keys, input.DataSets)
	}
	for _, name := range environment.Counted {
		keys = append(keys, input.Variable+name)
	}
	return keys
}
