package recording

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"probe/internal/project"
	"probe/internal/protocol/task"
	"probe/internal/record/input"
	"probe/internal/suite/reuse"
)

// narrow replaces the files behind a test's boots by the outputs that it used, if a reference boot
// equals those boots. Otherwise it adds the files that the test was spared from loading, and says why.
func narrow(observation *task.Observed, boots *reuse.Boots, values *input.Values) {
	way, difference := "", differenceFrom(boots, "", observation)
	if difference != "" && boots.Own(observation.Way) != nil {
		way, difference = observation.Way, differenceFrom(boots, observation.Way, observation)
	}
	ordinary := boots.Ordinary()
	switch {
	case difference == "":
		useTables(observation, values, way, observation.Digest.OtherVariables(boots.Of(way).Observed.Digest))
		useOutputs(observation, boots, way)
	case ordinary.Observed == nil || ordinary.Failure != "":
		observation.ExtraKeys = append(observation.ExtraKeys, input.Names.Key(), input.Because(input.Names.Key(), "the app does not boot in the ordinary way"))
	default:
		for key, value := range ordinary.Observed.Facts {
			_, made := ordinary.Observed.Facts[input.Wrote.Of(key.Name)]
			_, ran := observation.Facts[input.Shape.Of(key.Name)]
			if _, known := observation.Facts[key]; !known && !made && !ran && key.OnDisk() {
				observation.Facts[key] = value
			}
		}
		observation.ExtraKeys = append(observation.ExtraKeys, reuse.AllListeners(), input.Because(input.Effects.Key(), difference))
		observation.ChangedDuringRun = cmp.Or(observation.ChangedDuringRun, ordinary.Observed.ChangedDuringRun)
	}
}

// differenceFrom says why a way's reference boot cannot stand for the observation's boots. It is empty if it can.
func differenceFrom(boots *reuse.Boots, way string, observation *task.Observed) string {
	const differs = "its boot differs from the reference in the "
	reference := boots.Of(way)
	switch {
	case observation.Digest == nil:
		return observation.Difference
	case reference.Failure != "" || reference.Observed == nil || reference.Observed.Digest == nil:
		reason, _, _ := strings.Cut(reference.Failure, "\n")
		return "its boot cannot be repeated outside a test (" + cmp.Or(reason, "it differs each time") + ")"
	case reference.Observed.ChangedDuringRun != "":
		return reference.Observed.ChangedDuringRun + " changed during the reference boot"
	}
	own, wanted := observation.Digest, reference.Observed.Digest
	for _, name := range own.OtherVariables(wanted) {
		if boots.MayRead(way, name) {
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
		if own.Settings[name] != wanted.Settings[name] && (!slices.Contains(varying, name) || observation.Outputs[input.Config.Of("*")] != "") {
			return differs + "settings for " + name
		}
	}
	if len(own.Settings) != len(wanted.Settings) {
		return differs + "list of config files"
	}
	for _, key := range observation.BootOnly {
		if key.Kind == input.File && hides(reference, key) && observation.Facts[key] != reference.Observed.Facts[key] {
			return differs + "content of " + key.Name
		}
	}
	return ""
}

// hides reports whether the boot's outputs stand for this file or folder.
func hides(boot *task.Boot, key input.Key) bool {
	return slices.Contains(boot.Hidden, key.Name) || (key.Kind != input.File && boot.ConfigFolder != "" && project.Under(key.Name, boot.ConfigFolder))
}

func useOutputs(observation *task.Observed, boots *reuse.Boots, way string) {
	reference, outputs := boots.Of(way), maps.Clone(observation.Outputs)
	because := func(reason string) {
		observation.ExtraKeys = append(observation.ExtraKeys, input.Because(input.Effects.Key(), reason))
	}
	// A config file whose values vary, by chance or the clock, counts in place of its keys.
	var kept []string
	for _, name := range observation.Digest.Varying(reference.Observed.Digest) {
		maps.DeleteFunc(outputs, func(key input.Key, _ string) bool {
			return key.Kind == input.Config && strings.HasPrefix(key.Name+".", name+".")
		})
		for file, scripts := range reference.Steps {
			if project.Under(strings.TrimSuffix(file, ".php"), reference.ConfigFolder+"/"+name) {
				kept = append(kept, scripts...)
				because(file + " gives something else in each boot")
			}
		}
		kept = append(kept, reference.ConfigFolder, reference.ConfigFolder+"/"+name)
	}
	useDotenvKeys(observation, boots, way, func(file string) bool {
		return slices.Contains(reference.Hidden, file) && !slices.Contains(kept, file)
	})
	for _, key := range observation.BootOnly {
		if hides(reference, key) && !slices.Contains(kept, key.Name) {
			delete(observation.Facts, key)
			delete(observation.ExtraKeysByBootFile, key)
		}
	}

	for key, value := range outputs {
		observation.Facts[key] = input.WithWay(value, way)
	}
	for _, name := range observation.Digest.OtherVariables(reference.Observed.Digest) {
		observation.Facts[input.Unasked.Of(name)] = input.WithWay(strconv.FormatBool(true), way)
	}
	boots.Learn(way, outputs)
	observation.Facts[input.Effects.Key()] = input.WithWay(boots.Effects(way), way)
	if way != "" {
		observation.Facts[input.Way.Of(way)] = ""
	}
	for _, effect := range reference.Effects {
		because(effect)
	}
}
