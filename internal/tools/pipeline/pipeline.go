// Package pipeline walks the steps that probe.yaml declares, and writes the receipt that verify turns into an exit code.
//
// Only the step at the cursor is ever run, and the cursor moves only when that step resolves here. A run lives on
// disk, under a lock that dies with its holder, so it outlasts any process and no two callers move it at once.
package pipeline

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"probe/internal/base/fault"
	"probe/internal/project/config"
	"probe/internal/project/tree"
)

// The kinds of step.
const (
	Shell = "shell"
	Skill = "skill"
	Tool  = "tool"
)

// Pipeline is a declaration.
type Pipeline struct {
	Name, Purpose string
	// Steps are in the order of the walk. Unreachable has those of a phase that the pipeline lacks.
	Steps, Unreachable []Step
	Phases             []string
}

// Step is one declared step. Its JSON is what the digest covers.
type Step struct {
	ID    string `json:"id"`
	Phase string `json:"phase"`
	Kind  string `json:"kind"`
	// Group is the id of the first step of its parallel group, if it is in one.
	Group string `json:"group,omitempty"`

	Command     string          `json:"command,omitempty"`
	Skill       string          `json:"skill,omitempty"`
	Instruction string          `json:"instruction,omitempty"`
	Proof       string          `json:"proof,omitempty"`
	Tool        string          `json:"tool,omitempty"`
	With        json.RawMessage `json:"with,omitempty"`

	Tags       []string      `json:"tags,omitempty"`
	Mutating   bool          `json:"mutating,omitempty"`
	Inspecting string        `json:"inspecting,omitempty"`
	Env        []string      `json:"env,omitempty"`
	Timeout    time.Duration `json:"timeout,omitempty"`

	line int
}

// shown leaves out the variables, which may be secrets, and the time limit.
func (s Step) shown() Step {
	s.Env, s.Timeout = nil, 0
	return s
}

func (s Step) inScope(only string) bool {
	return only == "" || len(s.Tags) == 0 || slices.Contains(s.Tags, only)
}

// digest covers all that a run would do. The purpose is none of that.
func (p Pipeline) digest() tree.Hash {
	encoded, _ := json.Marshal(p.Steps)
	return tree.HashBytes(encoded)
}

func (p Pipeline) scoped(only string) []Step {
	return slices.DeleteFunc(slices.Clone(p.Steps), func(s Step) bool { return !s.inScope(only) })
}

func (p Pipeline) step(id string) (Step, bool) {
	at := slices.IndexFunc(p.Steps, func(s Step) bool { return s.ID == id })
	if at < 0 {
		return Step{}, false
	}
	return p.Steps[at], true
}

func (p Pipeline) tags() []string {
	tags := []string{}
	for _, step := range slices.Concat(p.Steps, p.Unreachable) {
		tags = append(tags, step.Tags...)
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

// unknownTag is a sentence if the scope is one that no step carries.
func (p Pipeline) unknownTag(only string) string {
	if only == "" || slices.Contains(p.tags(), only) {
		return ""
	}
	return fmt.Sprintf("No step has the tag %q, so that scope cannot be verified.%s", only, fault.Suggest(only, p.tags()))
}

// unreachableSteps has a sentence for each step in the scope that can never run.
func (p Pipeline) unreachableSteps(only string) (sentences []string) {
	for _, step := range p.Unreachable {
		if step.inScope(only) {
			sentences = append(sentences, fmt.Sprintf("%s line %d: the step %s is in the phase %s, which the pipeline does not have, so it would never run.%s Move it, or list the phase in `phases` (now %s).",
				config.File, step.line, step.ID, step.Phase, fault.Suggest(step.Phase, p.Phases), strings.Join(p.Phases, ", ")))
		}
	}
	return sentences
}

// choose never guesses among several, since the wrong cursor would move unseen.
func choose(declared []Pipeline, name string) (Pipeline, error) {
	var names []string
	for _, p := range declared {
		names = append(names, p.Name)
		if p.Name == name || name == "" && len(declared) == 1 {
			return p, nil
		}
	}
	if name == "" {
		return Pipeline{}, fault.New(fault.Usage, "There are several pipelines. Name one of %s.", strings.Join(names, ", "))
	}
	return Pipeline{}, fault.New(fault.Usage, "There is no pipeline %q.%s %s declares %s.", name, fault.Suggest(name, names), config.File, strings.Join(names, ", "))
}
