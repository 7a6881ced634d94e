package graph

import (
	"strings"

	"probe/graph/internal/facts"
)

func (b *builder) isSplit(n nodeID) bool {
	return b.is(n, roleBoot|roleFramework) && !b.is(n, roleTest)
}

// splitBootFiles gives each part of a boot file a node of its own.
func (b *builder) splitBootFiles() {
	for i, f := range b.files {
		file := nodeID(i)
		if !b.isSplit(file) {
			continue
		}
		always := b.part(file, roleAlways)
		body := file
		if b.is(file, roleFramework) {
			body = always
		}
		b.pieces = append(b.pieces, piece{always, f.Top}, piece{body, f.Body})
		for _, w := range f.Wiring {
			n := b.wire(file, always, w)
			b.pieces = append(b.pieces, piece{n, w.Code})
			if n == always {
				b.pieces = append(b.pieces, piece{n, w.Subject})
			}
		}
	}
}

func (b *builder) part(file nodeID, kind role) nodeID {
	b.nodes = append(b.nodes, node{file, kind | b.nodes[file].role&(roleSupport|roleIndirect)})
	return nodeID(len(b.nodes) - 1)
}

// wire returns the node for a statement's code. That is always, the part that
// counts for every test, unless the statement's subject is the project's own.
func (b *builder) wire(file, always nodeID, w facts.Wiring) nodeID {
	switch w.Kind {
	case facts.RouteTable:
		return b.part(file, roleRouteTable)
	case facts.Action:
		b.actions[file] = b.part(file, roleAction)
		return b.actions[file]
	case facts.Suite:
		return b.wireSuite(file, w.Folders)
	case facts.Command, facts.Directive, facts.Dataset:
		n := b.part(file, roleWiring)
		b.give(n, w.Subjects...)
		return n
	}

	var subjects []nodeID
	for _, key := range w.Subjects {
		found := b.providersOf(key)
		if len(found) == 0 && w.Kind != facts.Composer {
			return always
		}
		subjects = append(subjects, found...)
	}
	if len(subjects) == 0 {
		return always
	}
	n := b.part(file, roleWiring)
	for _, subject := range subjects {
		b.link(n, link{subject, wiringEdge(w.Kind), w.Kind == facts.Binding && b.is(subject, roleInterface)})
	}
	for _, use := range w.Uses {
		if use.Key().Kind() == facts.Class {
			b.registers[use.Key()] = true
		}
	}
	return n
}

func wiringEdge(kind facts.WiringKind) edge {
	switch kind {
	case facts.Listener:
		return edgeListener
	case facts.Policy:
		return edgePolicy
	case facts.Observer:
		return edgeObserver
	case facts.Composer:
		return edgeComposer
	default:
		return edgeBinding
	}
}

// wireSuite links the base class, traits and hooks that Pest gives to the tests
// in some folders.
func (b *builder) wireSuite(file nodeID, folders []string) nodeID {
	n := b.part(file, roleWiring)
	for _, folder := range folders {
		if folder == "." {
			folder = ""
		}
		for i, _ := b.find(folder); int(i) < len(b.paths) && strings.HasPrefix(b.paths[i], folder); i++ {
			rest := b.paths[i][len(folder):]
			if b.is(i, roleTest) && (folder == "" || rest == "" || rest[0] == '/') {
				b.link(n, link{to: i, edge: edgeExtends})
			}
		}
	}
	return n
}
