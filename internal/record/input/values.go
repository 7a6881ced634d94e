package input

import (
	"context"
	"iter"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"probe/internal/base/environ"
	"probe/internal/project"
	"probe/internal/project/tree"
)

// Sources is where the present values of inputs come from.
type Sources struct {
	Project   project.Project
	Toolchain project.Toolchain
	// Configuration is the path of PHPUnit's.
	Configuration string
	Snapshot      *tree.Snapshot
	Scanner       *tree.Scanner
	Disk          *Disk
	Stretcher     *Stretcher
	// Env is the caller's. Incidental and Commands are the settings of those names.
	Env        environ.Env
	Incidental []string
	Commands   map[string][]string

	// Assets lists the files that are not PHP, and the links, less those that are inert or ignored.
	Assets func() (files, links []string)
	// IsOutput reports whether Probe or the test framework writes the file.
	IsOutput func(file string) bool
	// IsDisposable reports whether the file is not the team's work, as one that git ignores is not.
	IsDisposable func(file string) bool
	// Tracked has the files that git tracks. It is nil where git does not keep the project.
	Tracked func() map[string]bool
	// Committed is a tracked file's text in git's HEAD, or nil if it has none there.
	Committed func(file string) []byte
	// Leftovers has what tests are known to have left, each with the value of its File key then.
	Leftovers map[string]string
	// LoadedWith lists the test files that are loaded together with one.
	LoadedWith func(test string) []string
	Boots      Boots
}

// Boots answers from the app's reference boots. The way "" is Laravel's ordinary boot, and a way that has no boot answers nothing.
type Boots interface {
	// PHP answers a key of that kind.
	PHP(key Key) string
	// Output answers a key for which IsOutput holds.
	Output(way string, key Key) string
	// Effects is the value of that kind.
	Effects(way string) string
	// MayRead reports whether a config or routes file may read the variable.
	MayRead(way, variable string) bool
	// AnyMayRead is MayRead for any way of booting.
	AnyMayRead(variable string) bool
	// Hidden lists the files whose outputs stand for them, in any way of booting.
	Hidden() []string
	// Dotenv gives the .env files that the ordinary boot loads, and the value of each of their keys.
	Dotenv() (files []string, keys map[string]string)
	// Shadows reports whether every way of booting loads another file in place of this one, as .env.testing is for .env.
	Shadows(dotenv string) bool
	// Migrated answers a key for which IsMigrated holds. It is empty if that reference migration has not been made, or has failed.
	Migrated(m Migration, key Key) string
}

// Values answers each key with its value now, reading it once. It is for one call, and one goroutine.
type Values struct {
	ctx         context.Context
	sources     Sources
	environment Environment
	known       map[Key]string
	// compiled has the hash of each edited file that is known to compile.
	compiled map[string]string

	// newestPackageFile is the signature of the file behind Vendor that was written last.
	newestPackageFile tree.Signature
	links             func() map[Key]string
	storage           func() []string
	secrets           func() secrets
}

// NewValues reads nothing yet. ctx ends the commands that it may run.
func NewValues(ctx context.Context, sources Sources) *Values {
	v := &Values{ctx: ctx, sources: sources, known: map[Key]string{}}
	v.environment = NewEnvironment(HashVariables(sources.Env), sources.Incidental)
	v.links, v.storage, v.secrets = sync.OnceValue(v.readLinks), sync.OnceValue(v.listStorage), sync.OnceValue(sources.findSecrets)
	return v
}

// Environment is the variables that the tests run with.
func (v *Values) Environment() Environment { return v.environment }

// AdoptRunner takes a remote runner's variables and its own files, such as .env, in place of this machine's.
func (v *Values) AdoptRunner(variables map[string]string, files map[Key]string) {
	maps.Copy(v.known, files)
	v.environment = NewEnvironment(variables, v.sources.Incidental)
}

// Forget drops what has been read, before a job that may write.
func (v *Values) Forget() { clear(v.known) }

// Prefetch reads side by side those of the keys that are on disk.
func (v *Values) Prefetch(keys iter.Seq[Key]) {
	var wanted []Key
	for key := range keys {
		if _, known := v.known[key]; !known && key.OnDisk() {
			wanted = append(wanted, key)
		}
	}
	values, workers := make([]string, len(wanted)), min(runtime.GOMAXPROCS(0), len(wanted))
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			for i := worker; i < len(wanted); i += workers {
				values[i] = v.onDisk(wanted[i])
			}
		})
	}
	group.Wait()
	for i, key := range wanted {
		v.known[key] = values[i]
	}
}

// Value is the key's value now.
func (v *Values) Value(key Key) string { return v.ValueIn(v.environment, key) }

// ValueIn is the value for a runner with these variables.
func (v *Values) ValueIn(environment Environment, key Key) string {
	kind := &kinds[key.Kind]
	if kind.fromEnvironment != nil {
		return kind.fromEnvironment(environment, key.Name)
	}
	value, known := v.known[key]
	if !known && kind.value != nil {
		value = kind.value(v, key)
		v.known[key] = value
	}
	return value
}

// Since is the value to hold against one that a test saw. It comes from the same way of booting, and
// it disregards what other tests have left since.
func (v *Values) Since(key Key, was string) string {
	if fromBoot := kinds[key.Kind].fromBoot; fromBoot != nil {
		_, way, _ := strings.Cut(was, "\t")
		return WithWay(fromBoot(v.sources.Boots, way, key), way)
	}
	value := v.Value(key)
	if value != was && (v.holdsButForLeftovers(key, was) || v.holdsAcrossEdit(key, was)) {
		return was
	}
	return value
}

// WithWay marks a value with the way of booting that gave it, unless that is the ordinary one.
func WithWay(value, way string) string {
	if way == "" {
		return value
	}
	return value + "\t" + way
}

// StoredAll applies Stored to each value.
func (v *Values) StoredAll(facts map[Key]string) map[Key]string {
	stored := make(map[Key]string, len(facts))
	for key, value := range facts {
		stored[key] = v.Stored(key, value)
	}
	return stored
}

// StoredTogether is one hash of all the facts, which hides them as Stored would. It takes one slow hash, however many they are.
func (v *Values) StoredTogether(facts map[Key]string) string {
	digest := tree.NewDigest()
	for _, key := range slices.SortedFunc(maps.Keys(facts), Compare) {
		value := facts[key]
		if v.NeedsCacheKey(key) {
			value = v.Stored(key, value)
		}
		digest.Add(key.String(), value)
	}
	return v.sources.Stretcher.stretch(Stretched.Key(), string(digest.Sum()), v.Value(Packages.Key()))
}

// StoredSince is the value to hold against one in a record.
func (v *Values) StoredSince(key Key, was string) string {
	if key.IsMigrated() {
		return v.migratedSince(key, was)
	}
	return v.Stored(key, v.Since(key, was))
}

// Common lists the keys that every test depends on.
func (v *Values) Common() []Key {
	keys := []Key{Framework.Key(), Packages.Key()}
	if v.sources.Toolchain.Laravel {
		keys = append(keys, Namespaces.Key())
	}
	if v.sources.Toolchain.Pest {
		keys = append(keys, DataSets.Key())
	}
	return keys
}

// PackagesPredate reports whether every file behind Vendor was written before then. Vendor must have been read.
func (v *Values) PackagesPredate(then time.Time) bool { return v.newestPackageFile.Predates(then) }
