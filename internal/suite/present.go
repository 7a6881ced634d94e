package suite

import (
	"runtime"
	"strings"
	"sync"

	"probe/internal/base/bounded"
	"probe/internal/project/tree"
	"probe/internal/record/input"
)

// present answers each key with its value now, asking once. It is for one goroutine.
type present struct {
	*session
	environment input.Environment
	values      map[string]string
	// leftovers has what tests are known to have left, each with its content then.
	leftovers map[string]string
	// lastWrite is the newest signature among the files behind Vendor.
	lastWrite tree.Signature
	groups    func() map[string][]string
	links     func() map[string]string
	stored    func() []string
	secrets   func() secrets
	// gitFiles has, for each folder in which a test asked git, the files that hold that repository's history.
	gitFiles map[string][]string
	// unmatched has, for each entry of selective.commands, a pattern that matches no file, or nothing.
	unmatched map[string]string
}

func (s *session) newPresent() *present {
	return &present{
		session: s, environment: s.environmentOf(input.HashVariables(s.call.Env)), values: map[string]string{},
		leftovers: s.book.Leftovers, groups: sync.OnceValue(s.loadedTogether), links: sync.OnceValue(s.linkTargets), stored: sync.OnceValue(s.storedFiles),
		gitFiles: map[string][]string{}, unmatched: map[string]string{}, secrets: sync.OnceValue(s.findSecrets),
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
	value := p.value(key)
	if value != was && p.holdsButForLeftovers(key, was) {
		return was
	}
	return value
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
	case isWide(key):
		return p.readWide(key)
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
	case input.Namespaces:
		// A file that cannot be read has no rules.
		text, _ := bounded.Written.ReadFile(p.call.Project.Path("composer.json"))
		return input.NamespaceRules(text)
	case input.ClassMap:
		return input.Short(p.scanner.Hash(p.call.Project.Path(p.toolchain.Vendor + "/composer/autoload_classmap.php")))
	case input.Vendor:
		value, newest := p.disk.Packages(p.toolchain.Vendor)
		p.lastWrite = newest
		return value
	case input.DataSets:
		return p.readDataSets()
	}
	return ""
}

// common lists the keys that every test depends on.
func (p *present) common() []string {
	keys := []string{input.Runner, input.Packages}
	if p.toolchain.Laravel {
		keys = append(keys, input.Namespaces)
	}
	if p.toolchain.Pest {
		keys = append(keys, input.DataSets)
	}
	return keys
}
