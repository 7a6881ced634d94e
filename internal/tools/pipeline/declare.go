package pipeline

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"go.yaml.in/yaml/v3"

	"probe/internal/base/fault"
	"probe/internal/project/config"
	"probe/internal/suite"
	"probe/internal/tool"
)

const (
	defaultTimeout = 540 * time.Second
	maxSteps       = 500
)

var (
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	wordBreak    = regexp.MustCompile(`([a-z\d])([A-Z])|[-_ ]+`)
)

// declarationReader reads the pipelines section.
type declarationReader struct {
	config.Reader
	tools tool.Registry
}

func (s Service) declared(call *tool.Call) ([]Pipeline, error) {
	return declare(call.Config.Pipelines, s.Tools())
}

// declare refuses the first mistake, with its line.
func declare(section *yaml.Node, tools tool.Registry) (pipelines []Pipeline, err error) {
	d := &declarationReader{tools: tools}
	for _, entry := range d.Entries(section, "pipelines") {
		pipelines = append(pipelines, d.pipeline(entry))
	}
	if d.Err == nil && len(pipelines) == 0 {
		return nil, fault.New(fault.NoPipeline, "%s declares no pipeline. Add one, as in `pipelines: {default: {steps: [{id: suite, phase: tests, tool: run_affected}]}}`.", config.File)
	}
	return pipelines, d.Err
}

// phaseName is the same for StaticAnalysis, static-analysis and static_analysis.
func phaseName(written string) string {
	return strings.ToLower(wordBreak.ReplaceAllString(written, "${1}_${2}"))
}

func (d *declarationReader) pipeline(entry config.Entry) Pipeline {
	p := Pipeline{Name: entry.Key.Value, Phases: []string{"refactoring", "formatting", "static_analysis", "tests", "agent"}}
	fields := d.Fields(entry.Value, "the pipeline "+p.Name, "purpose", "phases", "timeout", "steps")
	p.Purpose = strings.TrimSpace(d.Text(fields["purpose"], "purpose"))
	if fields["phases"] != nil {
		p.Phases = nil
		for _, phase := range d.Texts(fields["phases"], "a phase") {
			if slices.Contains(p.Phases, phaseName(phase)) {
				d.Refuse(fields["phases"], "phases has %s twice.", phase)
			}
			p.Phases = append(p.Phases, phaseName(phase))
		}
		if p.Phases == nil {
			d.Refuse(fields["phases"], "phases is empty.")
		}
	}
	defaults := Step{Timeout: d.timeout(fields["timeout"], defaultTimeout)}
	var steps []Step
	for _, item := range d.Items(fields["steps"], "steps") {
		for _, step := range d.position(item, defaults) {
			if slices.ContainsFunc(steps, func(other Step) bool { return other.ID == step.ID }) {
				d.Refuse(&yaml.Node{Line: step.line}, "two steps have the id %s. Give each its own.", step.ID)
			}
			steps = append(steps, step)
		}
	}
	if len(steps) == 0 || len(steps) > maxSteps || strings.TrimSpace(p.Name) == "" {
		d.Refuse(entry.Key, "the pipeline %q needs a name, and from 1 to %d steps.", p.Name, maxSteps)
	}
	for _, step := range steps {
		if slices.Contains(p.Phases, step.Phase) {
			p.Steps = append(p.Steps, step)
		} else {
			p.Unreachable = append(p.Unreachable, step)
		}
	}
	slices.SortStableFunc(p.Steps, func(a, b Step) int { return slices.Index(p.Phases, a.Phase) - slices.Index(p.Phases, b.Phase) })
	return p
}

// position reads a step, or a parallel group of them.
func (d *declarationReader) position(node *yaml.Node, defaults Step) (steps []Step) {
	if !slices.ContainsFunc(d.Entries(node, "a step"), func(e config.Entry) bool { return strings.EqualFold(e.Key.Value, "parallel") }) {
		return []Step{d.step(node, defaults)}
	}
	fields := d.Fields(node, "a parallel group, as in {phase: formatting, parallel: [STEP, STEP]},", "parallel", "phase", "tags")
	defaults.Phase, defaults.Tags = phaseName(d.Text(fields["phase"], "phase")), d.tags(fields["tags"])
	for _, item := range d.Items(fields["parallel"], "parallel") {
		step := d.step(item, defaults)
		steps = append(steps, step)
		switch {
		case step.Kind == Skill:
			d.Refuse(item, "the skill step %s cannot be in a parallel group, since an agent gets one at a time.", step.ID)
		case step.Mutating:
			d.Refuse(item, "the mutating step %s cannot be in a parallel group, since the others would run on files that it is rewriting.", step.ID)
		case step.Phase != cmp.Or(defaults.Phase, steps[0].Phase):
			d.Refuse(item, "the step %s is in another phase than its group.", step.ID)
		}
		steps[len(steps)-1].Group = steps[0].ID
	}
	if len(steps) == 0 {
		d.Refuse(node, "a parallel group needs steps.")
	}
	return steps
}

func (d *declarationReader) step(node *yaml.Node, defaults Step) Step {
	fields := d.Fields(node, "a step", "id", "phase", "run", "skill", "tool", "with", "instruction", "proof", "tags", "timeout", "mutating", "inspecting", "env")
	text := func(key string) string {
		value := strings.TrimSpace(d.Text(fields[key], key))
		if _, given := fields[key]; given && value == "" {
			d.Refuse(node, "a step's %s is empty.", key)
		}
		return value
	}
	s := Step{
		Phase: cmp.Or(phaseName(text("phase")), defaults.Phase), Command: text("run"), Skill: text("skill"), Tool: text("tool"),
		Instruction: text("instruction"), Proof: text("proof"), Inspecting: text("inspecting"), Mutating: d.Toggle(fields["mutating"], "mutating"),
		Tags: append(d.tags(fields["tags"]), defaults.Tags...), Env: d.variables(fields["env"]), Timeout: d.timeout(fields["timeout"], defaults.Timeout), line: node.Line,
	}
	kinds := 0
	for kind, what := range map[string]string{Shell: s.Command, Skill: s.Skill, Tool: s.Tool} {
		if what != "" {
			s.Kind, s.ID, kinds = kind, cmp.Or(text("id"), path.Base(cmp.Or(programOf(what), kind))), kinds+1
		}
	}
	switch {
	case kinds != 1:
		d.Refuse(node, "a step needs exactly one of run, skill and tool.")
	case strings.ContainsFunc(s.ID, unicode.IsControl):
		d.Refuse(node, "the id %q has a control character.", s.ID)
	case s.Phase == "":
		d.Refuse(node, "the step %s needs a phase, such as formatting, static_analysis or tests.", s.ID)
	case s.Kind != Skill && s.Instruction+s.Proof != "":
		d.Refuse(node, "the step %s is no skill, so it has no instruction or proof.", s.ID)
	case s.Kind != Shell && s.Inspecting != "":
		d.Refuse(node, "inspecting is for a step with run, which %s is not.", s.ID)
	case s.Kind != Tool && fields["with"] != nil:
		d.Refuse(node, "with is for a step with a tool, which %s is not.", s.ID)
	case s.Kind == Tool:
		s.Tool, s.With = d.call(node, s.Tool, fields["with"])
	}
	return s
}

// tags refuses two that are written as one, which would take the step out of both scopes.
func (d *declarationReader) tags(node *yaml.Node) []string {
	tags := d.Texts(node, "a tag")
	for _, tag := range tags {
		if strings.ContainsAny(tag, ", ") {
			d.Refuse(node, "the tag %q has a comma or a space. Write several as a list, as in [backend, frontend].", tag)
		}
	}
	return tags
}

// givesVerdict is false for the tools whose pass speaks only of a sample, or of an earlier call.
func givesVerdict(t tool.Tool) bool {
	return t.Name == "report" || t.Recorded && t.Name != "rerun_failed" && t.Name != "auto_probe"
}

// call checks a tool's name and arguments, and gives them in one spelling.
func (d *declarationReader) call(at *yaml.Node, name string, with *yaml.Node) (string, json.RawMessage) {
	t, err := d.tools.Find(name)
	if err != nil || !givesVerdict(t) {
		var names []string
		for _, t := range d.tools {
			if givesVerdict(t) {
				names = append(names, t.Name)
			}
		}
		d.Refuse(at, "%s is no tool that gives a verdict.%s Use one of %s.", name, fault.Suggest(name, names), strings.Join(names, ", "))
		return "", nil
	}
	arguments := map[string]any{}
	for _, entry := range d.Entries(with, "with") {
		var value any
		err = cmp.Or(err, entry.Value.Decode(&value))
		arguments[strings.ReplaceAll(entry.Key.Value, "-", "_")] = value
	}
	encoded, encodingErr := json.Marshal(arguments)
	input, decodingErr := t.Decode(encoded)
	err = cmp.Or(err, encodingErr, decodingErr)
	if err != nil {
		d.Refuse(cmp.Or(with, at), "%v", err)
	} else if tests, ok := input.(*suite.Input); ok && (tests.DryRun || tests.Debug) {
		d.Refuse(with, "a step cannot have dry_run or debug, with which it would give no verdict.")
	}
	if len(arguments) == 0 {
		return t.Name, nil
	}
	return t.Name, encoded
}

func (d *declarationReader) variables(node *yaml.Node) (pairs []string) {
	for _, entry := range d.Entries(node, "env") {
		pairs = append(pairs, entry.Key.Value+"="+d.Text(entry.Value, entry.Key.Value))
		if !variableName.MatchString(entry.Key.Value) {
			d.Refuse(entry.Key, "%q is not the name of a variable.", entry.Key.Value)
		}
	}
	slices.Sort(pairs)
	return pairs
}

// timeout takes a duration, or a number of seconds.
func (d *declarationReader) timeout(node *yaml.Node, otherwise time.Duration) time.Duration {
	if node == nil {
		return otherwise
	}
	text := d.Text(node, "timeout")
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	limit, err := time.ParseDuration(text)
	if err != nil || limit <= 0 {
		d.Refuse(node, "timeout is %q. Give seconds above 0, or a duration such as 90s or 30m.", node.Value)
	}
	return limit
}
