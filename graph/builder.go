package graph

import (
	"iter"
	"slices"

	"probe/graph/internal/facts"
)

// builder holds what only New needs.
type builder struct {
	*Graph
	laravel bool
	files   []*facts.File // by node
	own     []*ownKeys    // by node

	provided  []entry[symbol]
	providers lists[nodeID] // by symbol; files only
	pieces    []piece
	registers map[facts.Key]bool // the classes that a wiring statement names
	modelUses map[facts.Key]bool // the names that models use; nil until needed
}

// piece is code that a node runs, beyond the code of an ordinary file.
type piece struct {
	node nodeID
	code facts.Code
}

func newBuilder(p Project) *builder {
	paths := make([]string, 0, len(p.Files))
	for path, f := range p.Files {
		if f != nil {
			paths = append(paths, path)
		}
	}
	for _, test := range p.Tests {
		if p.Files[test] == nil {
			paths = append(paths, test)
		}
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)

	g := &Graph{paths: paths, nodes: make([]node, len(paths)), links: map[nodeID][]link{}, actions: map[nodeID]nodeID{}}
	b := &builder{Graph: g, laravel: p.Laravel, files: make([]*facts.File, len(paths)), own: make([]*ownKeys, len(paths)), registers: map[facts.Key]bool{}}
	for i, path := range paths {
		g.nodes[i].file = nodeID(i)
		f := p.Files[path]
		if f == nil {
			f, g.nodes[i].role = &Facts{own: ownKeysOf(path, nil)}, roleUnscanned
		}
		b.files[i], b.own[i] = &f.file, &f.own
	}
	g.symbols.reserve(4 * len(paths))
	return b
}

func (b *builder) mark(n nodeID, roles role) { b.nodes[n].role |= roles }

func (b *builder) link(from nodeID, l link) {
	if from != l.to {
		b.links[from] = append(b.links[from], l)
	}
}

func (b *builder) give(n nodeID, keys ...facts.Key) {
	for _, key := range keys {
		b.provided = append(b.provided, entry[symbol]{int32(n), b.symbols.intern(key)})
	}
}

// imply adds a use that a convention makes, though the code does not spell it.
func (b *builder) imply(n nodeID, key facts.Key, how facts.How) {
	b.pieces = append(b.pieces, piece{n, facts.Code{Uses: []facts.Use{key.Used(how)}}})
}

func (b *builder) providersOf(key facts.Key) []nodeID {
	if s, ok := b.symbols.find(key); ok {
		return b.providers.of(int32(s))
	}
	return nil
}

// codes yields all the code of a file.
func codes(f *facts.File) iter.Seq[facts.Code] {
	return func(yield func(facts.Code) bool) {
		if !yield(f.Body) || !yield(f.Top) {
			return
		}
		for _, w := range f.Wiring {
			if !yield(w.Subject) || !yield(w.Code) {
				return
			}
		}
	}
}

// provide gives each file the names by which others can use it.
func (b *builder) provide() {
	b.provided = make([]entry[symbol], 0, 9*len(b.files))
	var keys []facts.Key
	for i, f := range b.files {
		n := nodeID(i)
		if b.is(n, roleFramework) {
			continue // all of it counts for every test already
		}
		keys = append(keys[:0], f.Declares...)
		if !b.is(n, roleBoot) {
			keys = append(keys, b.own[i].path)
		}
		if b.is(n, roleScript|roleSupport) && !b.is(n, roleBoot) {
			keys = facts.AppendPrefixes(keys, facts.Path, b.paths[i], '/')
		}
		keys = append(keys, b.own[i].namespaces...)
		if b.is(n, roleView) {
			keys = appendViewKeys(keys, b.paths[i])
		} else if !b.is(n, roleScript|roleTest) {
			keys = b.appendAutoloadKeys(keys, n)
		}
		b.give(n, b.appendConventionKeys(keys, n)...)
	}
	entries := make([]entry[nodeID], len(b.provided))
	for i, e := range b.provided {
		entries[i] = entry[nodeID]{int32(e.item), nodeID(e.list)}
	}
	b.providers = newLists(len(b.symbols.keys), entries)
	b.markModelDescendants()
}

// use records who uses each symbol.
func (b *builder) use() {
	size := 0
	for _, f := range b.files {
		size += len(f.Top.Uses) + len(f.Body.Uses)/4
	}
	entries := make([]entry[user], 0, size)
	for i, f := range b.files {
		if n := nodeID(i); !b.isSplit(n) {
			for code := range codes(f) {
				entries = b.appendUsers(entries, n, code)
			}
		}
	}
	for _, p := range b.pieces {
		entries = b.appendUsers(entries, p.node, p.code)
	}
	b.users = newLists(len(b.symbols.keys), entries)
	b.provides = newLists(len(b.nodes), b.provided)
}

func (b *builder) appendUsers(entries []entry[user], n nodeID, code facts.Code) []entry[user] {
	testSide := b.is(n, roleTestSide)
	if testSide {
		for _, uri := range code.URIs {
			b.uris.add(uri, n)
		}
	}
	for _, use := range code.Uses {
		s, ok := b.symbols.find(use.Key())
		if !ok && testSide && mayNameRoute(use.Key()) {
			s, ok = b.symbols.intern(use.Key()), true
		}
		if ok && !b.isIdleImport(n, use) {
			entries = append(entries, entry[user]{int32(s), user{n, use.How()}})
		}
	}
	return entries
}

// isIdleImport reports whether use is an import that must not count: a boot
// file's, whose parts have the real uses, or a model's import of its factory,
// which would take a change of the factory to all users of the model.
func (b *builder) isIdleImport(n nodeID, use facts.Use) bool {
	if use.How() != facts.Imported {
		return false
	}
	return b.is(n, roleAlways) || b.is(n, roleModel) && b.declaredAs(use.Key(), roleFactory)
}

func (b *builder) declaredAs(key facts.Key, roles role) bool {
	return slices.ContainsFunc(b.providersOf(key), func(n nodeID) bool { return b.is(n, roles) })
}
