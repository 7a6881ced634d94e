package suite

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"probe/internal/project"
	"probe/internal/protocol/task"
	"probe/internal/record/input"
)

// narrow replaces the files behind a test's boots by the outputs that it used, if a reference boot
// equals those boots. Otherwise it adds the files that the test was spared from loading, and says why.
func (s *session) narrow(trail *task.Trail) {
	way, difference := "", differenceFrom(s.boot, trail)
	if own := s.ways[trail.Way]; difference != "" && own != nil {
		way, difference = trail.Way, differenceFrom(own, trail)
	}
	if difference == "" {
		s.useOutputs(trail, way)
		return
	}
	if s.boot.Trail == nil || s.boot.Failure != "" {
		trail.Also = append(trail.Also, input.Names, input.Why+input.Names+" the app does not boot in the ordinary way")
		return
	}
	ordinary := s.boot.Trail
	for key, value := range ordinary.Facts {
		_, name := input.Split(key)
		_, made := ordinary.Facts[input.Wrote+name]
		if _, known := trail.Facts[key]; !known && !made && input.OnDisk(key) {
			trail.Facts[key] = value
		}
	}
	trail.Also = append(trail.Also, allListeners, input.Why+input.Effects+" "+difference)
	trail.Unsettled = cmp.Or(trail.Unsettled, ordinary.Unsettled)
}

// differenceFrom says why the reference cannot stand for the trail's boots. It is empty if it can.
func differenceFrom(reference *task.Boot, trail *task.Trail) string {
	const differs = "its boot differs from the reference in the "
	switch {
	case trail.Digest == nil:
		return trail.Difference
	case reference.Failure != "" || reference.Trail == nil || reference.Trail.Digest == nil:
		reason, _, _ := strings.Cut(reference.Failure, "\n")
		return "its boot cannot be repeated outside a test (" + cmp.Or(reason, "it differs each time") + ")"
	case reference.Trail.Unsettled != "":
		return reference.Trail.Unsettled + " changed during the reference boot"
	}
	own, wanted := trail.Digest, reference.Trail.Digest
	for _, name := range own.OtherVariables(wanted) {
		if asks(reference, name) {
			return differs + "variable " + name
		}
	}
	for _, part := range slices.Sorted(maps.Keys(own.Parts)) {
		if own.Parts[part] != wanted.Parts[part] {
			return differs + part
		}
	}
	varying := own.Varying(wanted)
	for _, name := range slices.Sorted(maps.Keys(own.Settings)) {
		if own.Settings[name] != wanted.Settings[name] && (!slices.Contains(varying, name) || trail.Outputs[input.Config+"*"] != "") {
			return differs + "settings for " + name
		}
	}
	if len(own.Settings) != len(wanted.Settings) {
		return differs + "list of config files"
	}
	for _, key := range trail.Behind {
		if strings.HasPrefix(key, input.File) && hides(reference, key) && trail.Facts[key] != reference.Trail.Facts[key] {
			return differs + "content of " + key[len(input.File):]
		}
	}
	return ""
}

// asks reports whether a config or routes file of the boot may read the variable.
func asks(boot *task.Boot, name string) bool {
	return boot.Trail == nil || slices.Contains(boot.Asked, input.Variable+name) || slices.Contains(boot.Asked, input.AllVariables)
}

// hides reports whether the boot's outputs stand for this file or folder.
func hides(boot *task.Boot, key string) bool {
	kind, name := input.Split(key)
	return slices.Contains(boot.Hidden, name) || (kind != input.File && boot.ConfigFolder != "" && project.Under(name, boot.ConfigFolder))
}

func (s *session) useOutputs(trail *task.Trail, way string) {
	reference := s.reference(way)
	outputs := maps.Clone(trail.Outputs)
	// A config file whose values vary, by chance or the clock, counts in place of its keys.
	var kept []string
	for _, name := range trail.Digest.Varying(reference.Trail.Digest) {
		maps.DeleteFunc(outputs, func(key, _ string) bool { return strings.HasPrefix(key+".", input.Config+name+".") })
		for file, scripts := range reference.Steps {
			if project.Under(strings.TrimSuffix(file, ".php"), reference.ConfigFolder+"/"+name) {
				kept = append(kept, scripts...)
				trail.Also = append(trail.Also, input.Why+input.Effects+" "+file+" gives something else in each boot")
			}
		}
		kept = append(kept, reference.ConfigFolder, reference.ConfigFolder+"/"+name)
	}
	for _, key := range trail.Behind {
		if _, name := input.Split(key); hides(reference, key) && !slices.Contains(kept, name) {
			delete(trail.Facts, key)
			delete(trail.AlsoBehind, key)
		}
	}
	for key, value := range outputs {
		trail.Facts[key] = withWay(value, way)
	}
	for _, name := range trail.Digest.OtherVariables(reference.Trail.Digest) {
		trail.Facts[input.Unasked+name] = withWay(strconv.FormatBool(true), way)
	}
	s.learnAnswers(way, outputs)
	trail.Facts[input.Effects] = withWay(effectsOf(reference), way)
	if way != "" {
		trail.Facts[input.Way+way] = ""
	}
	for _, effect := range reference.Effects {
		trail.Also = append(trail.Also, input.Why+input.Effects+" "+effect)
	}
}

// withWay marks the value of an output with the way of booting that gave it, unless that is the ordinary one.
func withWay(value, way string) string {
	if way == "" {
		return value
	}
	return value + "\t" + way
}

// outputSince is the present value of a key that a boot answers, from the same way of booting as the recorded one.
func (s *session) outputSince(key, was string) string {
	_, way, _ := strings.Cut(was, "\t")
	reference := s.reference(way)
	if key == input.Effects {
		return withWay(effectsOf(reference), way)
	}
	if name, is := strings.CutPrefix(key, input.Unasked); is {
		return withWay(strconv.FormatBool(!asks(reference, name)), way)
	}
	return withWay(reference.Answers[key], way)
}

func effectsOf(boot *task.Boot) string {
	// Laravel writes its manifests in the first boot, and reads them in the others.
	scripts := slices.DeleteFunc(slices.Clone(boot.Scripts), input.IsManifest)
	return strings.Join(append(slices.Sorted(slices.Values(scripts)), "output-"+boot.Noise), " ")
}
