package contract

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"probe/internal/base/fault"
	"probe/internal/protocol/task"
	"probe/internal/tools/check"
	"probe/internal/tools/snippet/literal"
)

var parameter = regexp.MustCompile(`\{[^}]*\}`)

func (r *run) choose(document task.Operations) ([]task.Operation, error) {
	if len(document.Operations) == 0 {
		return nil, fault.New(fault.NothingChecked, "%s has no operation. Add some under its paths.", r.value.Spec)
	}
	if routes := r.Routes.Split(nil); len(routes) > 0 {
		r.value.Selection = "given"
		return named(document.Operations, routes)
	}
	changed, err := check.Given(r.call, r.Paths)
	// What every request rests on is not in the graph.
	shared := append([]string{
		"routes", "config", "bootstrap", "database", "app/Providers", "app/Http/Middleware", "app/Http/Kernel.php", "app/Exceptions", ".env", "composer.json", "composer.lock", "vendor",
	}, document.Files...)
	r.value.Selection = "all"
	if err != nil || len(changed) == 0 || slices.ContainsFunc(changed, func(path string) bool {
		return check.Within(path, shared) || slices.ContainsFunc(shared, func(file string) bool { return check.Within(file, []string{path}) })
	}) {
		return document.Operations, err
	}
	r.value.Selection = "affected"
	return r.reached(document.Operations, changed)
}

// named ignores what a path's parameters are called.
func named(operations []task.Operation, routes []string) ([]task.Operation, error) {
	plain := func(path string) string { return parameter.ReplaceAllString(strings.Trim(path, "/ "), "{}") }
	wanted := map[string]bool{}
	for _, route := range routes {
		method, path, hasMethod := strings.Cut(route, " ")
		if !hasMethod {
			path = route
		}
		var names []string
		found := false
		for _, o := range operations {
			if (!hasMethod || strings.EqualFold(method, o.Method)) && (plain(path) == plain(o.Path) || plain(path) == plain(o.Base+o.Path)) {
				wanted[o.Name()], found = true, true
			}
			names = append(names, o.Name(), o.Path)
		}
		if !found {
			return nil, fault.New(fault.Usage, "--routes: the document has no operation %s.%s", route, fault.Suggest(route, names))
		}
	}
	return slices.DeleteFunc(operations, func(o task.Operation) bool { return !wanted[o.Name()] }), nil
}

// reached keeps the operations whose route's files refer to the change, and those that no route serves.
func (r *run) reached(operations []task.Operation, paths []string) ([]task.Operation, error) {
	files, err := check.Files(r.call)
	if err != nil {
		return nil, err
	}
	changed := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !check.Within(file, paths) })
	requests := make([]task.Request, len(operations))
	for i, operation := range operations {
		requests[i] = operation.Request
	}
	encoded, _ := json.Marshal(requests)
	var served [][]string
	if crash, err := r.ask(`return \Probe\Worker\Snippet\Contract::locate($requests);`, literal.Map{{Key: "requests", Value: string(encoded)}}, &served); err != nil || crash != nil {
		// Sending them shows the crash.
		return operations, err
	}
	references := check.ReferencesTo(r.ctx, r.call, files, changed)
	servesOne := func(referrers []string) func([]string) bool {
		return func(route []string) bool {
			return slices.ContainsFunc(route, func(file string) bool { return slices.Contains(referrers, file) })
		}
	}
	var selected []task.Operation
	isReached := servesOne(references.Referrers(changed...))
	for i, operation := range operations {
		if served[i] == nil && operation.Skipped == "" || isReached(served[i]) {
			selected = append(selected, operation)
		}
	}
	if len(selected) == 0 {
		return nil, fault.New(fault.NothingChecked, "--paths reaches none of the document's operations. Leave it out to check them all.")
	}
	// A policy, an observer or a translation takes part in requests without being named by any route's code.
	if slices.ContainsFunc(changed, func(file string) bool { return !slices.ContainsFunc(served, servesOne(references.Referrers(file))) }) {
		r.value.Selection = "all"
		return operations, nil
	}
	return selected, nil
}
