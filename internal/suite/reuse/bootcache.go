package reuse

import (
	"maps"
	"sync"
	"sync/atomic"

	"probe/internal/project/tree"
	"probe/internal/protocol/task"
	"probe/internal/record/input"
)

// BootCache holds the last reference boot of each way of booting, and of each way of migrating. The zero value is ready, and safe for concurrent use.
type BootCache struct {
	mu    sync.Mutex
	byWay map[string]keptBoot
	// compiled is the last compile job's answer.
	compiled atomic.Pointer[keptCompile]
}

// keptBoot does not change, since calls share it.
type keptBoot struct {
	key  tree.Hash
	boot *task.Boot
}

// Drop forgets every boot.
func (c *BootCache) Drop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.byWay = nil
	c.compiled.Store(nil)
}

func (c *BootCache) get(way string) keptBoot {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.byWay[way]
}

func (c *BootCache) put(way string, kept keptBoot) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byWay == nil {
		c.byWay = map[string]keptBoot{}
	}
	c.byWay[way] = kept
}

// addAnswers replaces the kept boot by a copy with more answers, if it is the one with this observation. Each copy shares that.
func (c *BootCache) addAnswers(way string, observation *task.Observed, answers map[input.Key]string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	kept := c.byWay[way]
	if kept.boot == nil || kept.boot.Observed != observation {
		return
	}
	richer := *kept.boot
	richer.Answers = make(map[input.Key]string, len(kept.boot.Answers)+len(answers))
	maps.Copy(richer.Answers, answers)
	maps.Copy(richer.Answers, kept.boot.Answers)
	c.byWay[way] = keptBoot{kept.key, &richer}
}
