package graph

import (
	"strings"

	"probe/graph/internal/facts"
)

const (
	hole     = string(facts.Hole)
	wideHole = string(facts.WideHole)
)

// uriTree holds the URIs that tests spell, a segment a level. Branch 0 is the root.
type uriTree struct {
	branches []branch
	children map[step]int32
}

type branch struct {
	children   []int32 // all but wide
	hole, wide int32   // the children for computed segments, or 0
	users      []nodeID
}

type step struct {
	from    int32
	segment string
}

// add files a URI under each shape that it may take at run time.
func (t *uriTree) add(uri string, user nodeID) {
	if t.children == nil {
		t.children, t.branches = map[step]int32{}, make([]branch, 1)
	}
	t.insert(uri, user)
	if len(uri) > 1 && strings.HasSuffix(uri, "/") {
		t.insert(uri+hole, user) // a base, to which the rest is added elsewhere
	}
	if base, ok := strings.CutSuffix(uri, hole); ok && !strings.HasSuffix(base, "/") {
		t.insert(base+wideHole, user) // in '/admin'.$page, $page may bring slashes
	}
}

func (t *uriTree) insert(uri string, user nodeID) {
	at, wides := int32(0), 0
	for segment := range strings.SplitSeq(strings.ReplaceAll(uri, wideHole, "/"+wideHole+"/"), "/") {
		if segment == "" {
			continue
		}
		if strings.Contains(segment, hole) {
			segment = hole
		}
		at = t.child(at, segment)
		if segment == wideHole {
			// Each wide hole multiplies the ways to match, so the second takes all the rest.
			wides++
			if wides == 2 {
				break
			}
		}
	}
	if users := t.branches[at].users; len(users) == 0 || users[len(users)-1] != user {
		t.branches[at].users = append(users, user)
	}
}

func (t *uriTree) child(from int32, segment string) int32 {
	if to, ok := t.children[step{from, segment}]; ok {
		return to
	}
	to := int32(len(t.branches))
	t.children[step{from, segment}] = to
	t.branches = append(t.branches, branch{})
	parent := &t.branches[from]
	if segment == wideHole {
		parent.wide = to
		return to
	}
	if segment == hole {
		parent.hole = to
	}
	parent.children = append(parent.children, to)
	return to
}

// match visits each branch whose URI the route would answer.
func (t *uriTree) match(route string, visit func(int32)) {
	if len(t.branches) > 0 {
		t.matchFrom(0, strings.Trim(route, "/"), visit)
	}
}

func (t *uriTree) matchFrom(at int32, route string, visit func(int32)) {
	b := &t.branches[at]
	if b.wide != 0 {
		for rest := route; ; _, rest, _ = strings.Cut(rest, "/") {
			t.matchFrom(b.wide, rest, visit)
			if rest == "" {
				break
			}
		}
	}
	if route == "" {
		visit(at)
		return
	}
	segment, rest, _ := strings.Cut(route, "/")
	if strings.HasSuffix(segment, "?}") {
		t.matchFrom(at, rest, visit)
	}
	if strings.Contains(segment, "{") {
		for _, child := range b.children {
			t.matchFrom(child, rest, visit)
		}
		return
	}
	if child, ok := t.children[step{at, segment}]; ok {
		t.matchFrom(child, rest, visit)
	}
	if b.hole != 0 {
		t.matchFrom(b.hole, rest, visit)
	}
}

// below visits the branches under one.
func (t *uriTree) below(at int32, visit func(int32)) {
	for _, child := range t.branches[at].children {
		visit(child)
		t.below(child, visit)
	}
}
