package graph

import (
	"iter"
	"path"
	"slices"
	"strings"

	"probe/graph/internal/facts"
)

// classify gives each file the roles that follow from its path and its own facts.
func (b *builder) classify(p Project) {
	testFolders := map[string]bool{}
	for _, test := range p.Tests {
		n, _ := b.find(test)
		b.mark(n, roleTest)
		testFolders[path.Dir(test)] = true
	}
	b.markHelpers(p.Autoloaded)
	for _, file := range p.Boot {
		if n, ok := b.find(file); ok && !b.is(n, roleHelpers) {
			b.mark(n, roleBoot)
		}
	}
	models := []facts.Key{
		facts.KeyOf(facts.Class, `Illuminate\Database\Eloquent\Model`),
		facts.KeyOf(facts.Class, `Illuminate\Database\Eloquent\Relations\Pivot`),
		facts.KeyOf(facts.Class, `Illuminate\Database\Eloquent\Relations\MorphPivot`),
		facts.KeyOf(facts.Class, `Illuminate\Foundation\Auth\User`),
	}
	for i, f := range b.files {
		n := nodeID(i)
		if f.Flags&facts.IndirectRequests != 0 {
			b.mark(n, roleIndirect)
		}
		if f.Flags&facts.Invokable != 0 {
			b.mark(n, roleInvokable)
		}
		if b.is(n, roleTest) {
			b.classifyTest(n)
			continue
		}
		b.mark(n, pathRoles(b.paths[i], f)|typeRoles(b.paths[i], f, models))
		if f.Flags&facts.Requests != 0 && testFolders[path.Dir(b.paths[i])] {
			b.mark(n, roleSupport)
		}
		onlyFunctions := b.is(n, roleHelpers) && len(f.Types) == 0
		if b.laravel && !b.is(n, roleSupport|roleView) && !onlyFunctions && isFramework(b.paths[i], f) {
			b.mark(n, roleFramework)
		}
	}
	b.followIncludes()
}

// markHelpers finds those of Composer's files that do nothing until a name of
// theirs is used. A name in a package's namespace replaces the package's own
// class or PHP's own function, for code that the graph does not see.
func (b *builder) markHelpers(autoloaded []string) {
	for _, file := range autoloaded {
		n, ok := b.find(file)
		if !ok {
			continue
		}
		if f := b.files[n]; f.Flags&facts.Inert != 0 && len(f.Declares) > 0 && (f.Root == 0 || b.ownsNamespace(f.Root, autoloaded)) {
			b.mark(n, roleHelpers)
		}
	}
}

// ownsNamespace reports whether a file other than those given has a class below root.
func (b *builder) ownsNamespace(root facts.Key, except []string) bool {
	for i := range b.files {
		first, _, qualified := strings.Cut(b.className(nodeID(i)), `\`)
		if qualified && facts.KeyOf(facts.Namespace, first) == root && !slices.Contains(except, b.paths[i]) {
			return true
		}
	}
	return false
}

func (b *builder) classifyTest(n nodeID) {
	switch {
	case b.is(n, roleUnscanned):
		b.universal = append(b.universal, link{to: n, edge: edgeUnscanned})
	case b.files[n].Flags&facts.Architecture != 0:
		b.universal = append(b.universal, link{to: n, edge: edgeArchitecture})
	}
}

// inFolder reports whether any folder above file has one of the names, in any case.
func inFolder(file string, names ...string) bool {
	for {
		folder, rest, ok := strings.Cut(file, "/")
		if !ok {
			return false
		}
		for _, name := range names {
			if len(folder) == len(name) && strings.EqualFold(folder, name) {
				return true
			}
		}
		file = rest
	}
}

func pathRoles(file string, f *facts.File) role {
	var roles role
	if inFolder(file, "tests", "test") {
		roles = roleSupport
	}
	switch {
	case strings.HasSuffix(file, ".blade.php"), len(f.Types) == 0 && strings.Contains("/"+file, "/resources/views/"):
		roles |= roleView
		name, _ := viewName(file)
		if strings.HasPrefix(name, "components.") {
			roles |= roleComponent
		}
		if strings.HasPrefix(name, "errors.") || strings.HasPrefix(name, "vendor.") {
			roles |= roleWired
		}
	case len(f.Declares) == 0:
		roles |= roleScript
	}
	return roles
}

func typeRoles(file string, f *facts.File, models []facts.Key) role {
	var roles role
	for _, t := range f.Types {
		switch {
		case t.Interface:
			roles |= roleInterface
		case t.Parent == 0:
		case strings.HasSuffix(t.Name, "Factory") && (inFolder(file, "factories") ||
			t.Parent == facts.KeyOf(facts.Class, `Illuminate\Database\Eloquent\Factories\Factory`)):
			roles |= roleFactory
		case slices.Contains(models, t.Parent), path.Base(path.Dir(file)) == "Models":
			roles |= roleModel
		}
	}
	return roles
}

// isFramework reports whether Laravel loads the file to boot or to migrate.
func isFramework(file string, f *facts.File) bool {
	switch top, _, _ := strings.Cut(file, "/"); top {
	case "bootstrap", "config", "lang", "routes":
		return true
	}
	return f.Flags&facts.Provider != 0 ||
		strings.HasPrefix(file, "app/Providers/") || strings.HasPrefix(file, "database/migrations/") ||
		file == "app/Http/Kernel.php" || file == "app/Console/Kernel.php" ||
		len(f.Declares) == 0 && inFolder(file, "config", "lang", "routes", "migrations")
}

// followIncludes extends the boot to the files that it includes, and to the
// scripts among the tests that nothing includes: Pest loads its data sets and
// helpers by their place alone.
func (b *builder) followIncludes() {
	byPath := make(map[facts.Key]nodeID, len(b.paths))
	for i, own := range b.own {
		byPath[own.path] = nodeID(i)
	}
	includes := func(code facts.Code, visit func(nodeID)) {
		for _, use := range code.Uses {
			if use.How()&facts.Loaded != 0 && use.Key().Kind() == facts.Path {
				if n, ok := byPath[use.Key()]; ok {
					visit(n)
				}
			}
		}
	}
	included := make([]bool, len(b.files))
	for _, f := range b.files {
		for code := range codes(f) {
			includes(code, func(n nodeID) { included[n] = true })
		}
	}
	var boot func(n nodeID)
	follow := func(n nodeID) {
		includes(b.files[n].Top, boot)
		if b.is(n, roleFramework) {
			includes(b.files[n].Body, boot)
		}
	}
	boot = func(n nodeID) {
		if !b.is(n, roleBoot|roleFramework|roleTest|roleView) {
			b.mark(n, roleBoot)
			follow(n)
		}
	}
	for i := range b.files {
		switch n := nodeID(i); {
		case b.is(n, roleBoot|roleFramework):
			follow(n)
		case b.is(n, roleScript) && b.is(n, roleSupport) && !included[n]:
			boot(n)
		}
	}
}

// markModelDescendants finds the models that extend one of the project's own.
func (b *builder) markModelDescendants() {
	for i := range b.files {
		for ancestor := range b.lineage(nodeID(i)) {
			if b.is(ancestor, roleModel) && !b.is(nodeID(i), roleTest) {
				b.mark(nodeID(i), roleModel)
			}
		}
	}
}

// lineage yields a file, then the files of its first class's ancestors.
func (b *builder) lineage(n nodeID) iter.Seq[nodeID] {
	const tallest = 32 // ends a cycle, which PHP would refuse
	return func(yield func(nodeID) bool) {
		for range tallest {
			if !yield(n) || len(b.files[n].Types) == 0 {
				return
			}
			parents := b.providersOf(b.files[n].Types[0].Parent)
			if len(parents) == 0 {
				return
			}
			n = parents[0]
		}
	}
}
