package suite

import (
	"slices"

	"probe/internal/project/tree"
	"probe/internal/protocol/dispatch"
	"probe/internal/protocol/task"
)

// routes asks the app's own router. Routes can depend on variables, so the key has the caller's.
func (s *session) routes() (task.Routes, error) {
	if !s.toolchain.Laravel {
		return task.Routes{}, nil
	}
	env := s.call.Env.Keep(func(name string) bool { return !slices.Contains([]string{"_", "PWD", "OLDPWD", "SHLVL"}, name) })
	key := tree.Sum(append(slices.Sorted(slices.Values(env)), s.setup.Code, string(s.catalog.Key))...)
	c := &s.graphs
	c.mu.Lock()
	routes, fresh := c.routes, c.routesKey == key
	c.mu.Unlock()
	if fresh {
		return routes, nil
	}
	routes, err := dispatch.Ask[task.Routes](s.run, task.KindRoutes, s.setup)
	if err == nil && routes.Failure == "" && s.shared == nil {
		c.mu.Lock()
		c.routes, c.routesKey = routes, key
		c.mu.Unlock()
	}
	return routes, err
}
