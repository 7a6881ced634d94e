package reuse

import (
	"maps"
	"slices"
	"strings"
	"time"

	"probe/internal/project/tree"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
	"probe/internal/record"
	"probe/internal/record/input"
	"probe/internal/suite/workspace"
)

// Boots is one call's reference boots. A reference boot is the app started outside any test, to learn
// what its config, routes and listeners are now. It implements input.Boots.
type Boots struct {
	ws       *workspace.Workspace
	cache    *record.Cache
	kept     *BootCache
	values   *input.Values
	commands *Commands

	// ordinary is Laravel's usual boot, which also describes PHP. own has those of test cases that boot the app in their own way.
	ordinary *task.Boot
	own      map[string]*task.Boot
	// migrated has the reference migrations that were needed and succeeded, by the text of each.
	migrated map[string]*task.Migrated
	// lastWritten is when a boot job ended, if it wrote into the project.
	lastWritten time.Time
}

// AllListeners is asked of every boot, for the tests that depend on the files behind it.
func AllListeners() input.Key { return input.Event.Of("*") }

// Ordinary is never nil.
func (b *Boots) Ordinary() *task.Boot { return b.ordinary }

// Own is the boot of a test case's own way, or nil if there is none yet.
func (b *Boots) Own(way string) *task.Boot { return b.own[way] }

// Of is never nil. A way that has no boot answers nothing.
func (b *Boots) Of(way string) *task.Boot {
	if way == "" {
		return b.ordinary
	}
	if boot := b.own[way]; boot != nil {
		return boot
	}
	return &task.Boot{}
}

// LastWritten is when a boot job last ended that wrote into the project, or zero.
func (b *Boots) LastWritten() time.Time { return b.lastWritten }

// IsProvider reports whether the ordinary boot registers the file as a service provider.
func (b *Boots) IsProvider(file string) bool {
	return b.ordinary.Observed != nil && b.ordinary.Observed.Outputs[input.Provider.Of(file)] != ""
}

// PHP implements input.Boots.
func (b *Boots) PHP(key input.Key) string { return b.ordinary.PHP[key] }

// Output implements input.Boots.
func (b *Boots) Output(way string, key input.Key) string { return b.Of(way).Answers[key] }

// Effects implements input.Boots.
func (b *Boots) Effects(way string) string {
	boot := b.Of(way)
	// Laravel writes its manifests in the first boot, and reads them in the others.
	scripts := slices.DeleteFunc(slices.Clone(boot.Scripts), input.IsManifest)
	slices.Sort(scripts)
	return strings.Join(append(scripts, "output-"+boot.BootOutputHash), " ")
}

// MayRead implements input.Boots.
func (b *Boots) MayRead(way, variable string) bool {
	boot := b.Of(way)
	return boot.Observed == nil || slices.Contains(boot.Asked, input.Variable.Of(variable)) || slices.Contains(boot.Asked, input.AllVariables.Key())
}

// AnyMayRead implements input.Boots.
func (b *Boots) AnyMayRead(variable string) bool {
	for way := range b.own {
		if b.MayRead(way, variable) {
			return true
		}
	}
	return b.MayRead("", variable)
}

// Hidden implements input.Boots.
func (b *Boots) Hidden() []string {
	files := slices.Clone(b.ordinary.Hidden)
	for _, boot := range b.own {
		files = append(files, boot.Hidden...)
	}
	return files
}

// Dotenv implements input.Boots.
func (b *Boots) Dotenv() (files []string, keys map[string]string) { return dotenvOf(b.ordinary) }

// Shadows implements input.Boots.
func (b *Boots) Shadows(dotenv string) bool {
	for _, boot := range append(slices.Collect(maps.Values(b.own)), b.ordinary) {
		if files, _ := dotenvOf(boot); len(files) == 0 || slices.Contains(files, dotenv) {
			return false
		}
	}
	return true
}

func dotenvOf(boot *task.Boot) (files []string, keys map[string]string) {
	if boot.Failure != "" || boot.Observed == nil || boot.Observed.Dotenv == nil {
		return nil, nil
	}
	return boot.Observed.Dotenv.Files, boot.Observed.Dotenv.Keys
}

// Job makes a way's reference boot, and then calls done. manyForks is as in the jobs that run beside it.
func (b *Boots) Job(dispatcher dispatch.Dispatcher, way string, manyForks bool, done func()) dispatch.Work {
	job := workspace.Job{Filtering: workspace.NoFilters, ManyForks: manyForks, Record: &task.Record{Laravel: b.ws.Settings.Toolchain.Laravel}}
	query := task.BootQuery{Setup: b.ws.Setup(job), Way: way, Keys: b.questions()}
	return dispatch.Inquiry(dispatcher, dispatch.Work{Kind: task.KindBoot, Payload: query}, func(boot task.Boot) error {
		b.take(way, &boot)
		done()
		return nil
	})
}

// missing takes each boot that the records need from an earlier call, if it still holds, and returns the jobs for the others.
func (b *Boots) missing(dispatcher dispatch.Dispatcher) (jobs []dispatch.Work) {
	ways, keys := []string{""}, b.questions()
	for _, key := range b.cache.Keys(func(key input.Key) bool { return key.Kind == input.Way }) {
		ways = append(ways, key.Name)
	}
	for _, way := range ways {
		if !b.recall(way, keys) {
			LetFilesSettle(b.ws.Began)
			jobs = append(jobs, b.Job(dispatcher, way, false, func() {}))
		}
	}
	return jobs
}

// questions lists the keys that a boot must answer.
func (b *Boots) questions() []input.Key {
	return append(b.cache.Keys(input.Key.IsOutput), AllListeners())
}

func (b *Boots) take(way string, boot *task.Boot) {
	b.set(way, boot)
	if boot.Variables != nil && way == "" {
		b.values.AdoptRunner(boot.Variables, boot.Own)
	}
	sound := boot.Failure == "" && len(boot.PHP) > 0
	if boot.Observed != nil {
		b.commands.Resolve(boot.Observed)
		sound = sound && boot.Observed.ChangedDuringRun == ""
		for key := range boot.Observed.Facts {
			if key.Kind == input.Wrote {
				b.lastWritten = time.Now()
			}
		}
	}
	if sound {
		b.keep(way, boot)
	}
}

// keep saves a boot for later calls, under its way or its migration's text.
func (b *Boots) keep(name string, boot *task.Boot) {
	// Nothing here tells when another machine's PHP or variables change.
	if !b.ws.Settings.Remote {
		b.kept.put(name, keptBoot{b.keyOf(boot), boot})
	}
}

func (b *Boots) set(way string, boot *task.Boot) {
	if way == "" {
		b.ordinary = boot
	} else {
		b.own[way] = boot
	}
}

// recall takes a way's boot from an earlier call, and reports whether there was one that still holds and answers these keys.
func (b *Boots) recall(way string, keys []input.Key) bool {
	boot := b.stillKept(way)
	if boot == nil || (b.ws.Settings.Toolchain.Laravel && slices.ContainsFunc(keys, func(key input.Key) bool { return boot.Answers[key] == "" })) {
		return false
	}
	b.set(way, boot)
	return true
}

// stillKept returns the boot that an earlier call kept under this name, or nil if there is none that still holds.
func (b *Boots) stillKept(name string) *task.Boot {
	kept := b.kept.get(name)
	boot := kept.boot
	if boot == nil || kept.key != b.keyOf(boot) {
		return nil
	}
	for file, signature := range boot.MadeOf {
		if tree.Stat(file) != signature {
			return nil
		}
	}
	if boot.Observed != nil && !b.filesHold(boot.Observed.Facts) {
		// The boot job may write what is missing.
		b.values.Forget()
		return nil
	}
	return boot
}

func (b *Boots) filesHold(facts map[input.Key]string) bool {
	b.values.Prefetch(maps.Keys(facts))
	for key, value := range facts {
		if key.OnDisk() && b.values.Value(key) != value {
			return false
		}
	}
	return true
}

// keyOf covers what a boot rests on besides its observation's facts. Laravel finds some folders without the recorder's knowledge.
func (b *Boots) keyOf(boot *task.Boot) tree.Hash {
	digest, settings := tree.NewDigest(), b.ws.Settings
	digest.Add(string(b.ws.Snapshot.Names), string(b.ws.Packages), settings.Toolchain.Framework, settings.Configuration.Path, settings.Caller.PHP,
		b.values.Environment().All, b.values.Value(input.Namespaces.Key()), settings.Mode, strings.Join(settings.Prepared, " "),
		strings.Join(b.ws.Snapshot.Links, "\x00"))
	unseen := []input.Key{input.Tree.Key()}
	if boot.Observed != nil {
		unseen = boot.Observed.Keys()
	}
	for _, key := range unseen {
		if key.IsWide() || key.Kind == input.Command || key.Kind == input.Attribute || key.Kind == input.RootPackage {
			digest.Add(key.String(), b.values.Value(key))
		}
	}
	return digest.Sum()
}

// Learn adds what a test found of a way's boot to the kept one, which spares the next call a boot job.
func (b *Boots) Learn(way string, answers map[input.Key]string) {
	b.kept.addAnswers(way, b.Of(way).Observed, answers)
}
