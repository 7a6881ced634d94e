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
func narrow(trail *task.Observed, boots *reuse.Boots) {
	way, difference := "", differenceFrom(boots, "", trail)
	if difference != "" && boots.Own(trail.Way) != nil {
		way, difference = trail.Way, differenceFrom(boots, trail.Way, trail)
	}
	ordinary := boots.Ordinary()
	switch {
	case difference == "":
		useOutputs(trail, boots, way)
	case ordinary.Observed == nil || ordinary.Failure != "":
		trail.ExtraKeys = append(trail.ExtraKeys, input.Names.Key(), input.Because(input.Names.Key(), "the app does not boot in the ordinary way"))
	default:
		for key, value := range ordinary.Observed.Facts {
			_, made := ordinary.Observed.Facts[input.Wrote.Of(key.Name)]
			if _, known := trail.Facts[key]; !known && !made && key.OnDisk() {
				trail.Facts[key] = value
			}
		}
		trail.ExtraKeys = append(trail.ExtraKeys, reuse.AllListeners(), input.Because(input.Effects.Key(), difference))
		trail.ChangedDuringRun = cmp.Or(trail.ChangedDuringRun, ordinary.Observed.ChangedDuringRun)
	}
}

// differenceFrom says why a way's reference boot cannot stand for the trail's boots. It is empty if it can.
func differenceFrom(boots *reuse.Boots, way string, trail *task.Observed) string {
	const differs = "its boot differs from the reference in the "
	reference := boots.Of(way)
	switch {
	case trail.Digest == nil:
		return trail.Difference
	case reference.Failure != "" || reference.Observed == nil || reference.Observed.Digest == nil:
		reason, _, _ := strings.Cut(reference.Failure, "\n")
		return "its boot cannot be repeated outside a test (" + cmp.Or(reason, "it differs each time") + ")"
	case reference.Observed.ChangedDuringRun != "":
		return reference.Observed.ChangedDuringRun + " changed during the reference boot"
	}
	own, wanted := trail.Digest, reference.Observed.Digest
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
		if own.Settings[name] != wanted.Settings[name] && (!slices.Contains(varying, name) || trail.Outputs[input.Config.Of("*")] != "") {
			return differs + "settings for " + name
		}
	}
	if len(own.Settings) != len(wanted.Settings) {
		return differs + "list of config files"
	}
	for _, key := range trail.BootOnly {
		if key.Kind == input.File && hides(reference, key) && trail.Facts[key] != reference.Observed.Facts[key] {
			return differs + "content of " + key.Name
		}
	}
	return ""
}

// hides reports whether the boot's outputs stand for this file or folder.
func hides(boot *task.Boot, key input.Key) bool {
	return slices.Contains(boot.Hidden, key.Name) || (key.Kind != input.File && boot.ConfigFolder != "" && project.Under(key.Name, boot.ConfigFolder))
}

func useOutputs(trail *task.Observed, boots *reuse.Boots, way string) {
	reference, outputs := boots.Of(way), maps.Clone(trail.Outputs)
	because := func(reason string) {
		trail.ExtraKeys = append(trail.ExtraKeys, input.Because(input.Effects.Key(), reason))
	}
	// A config file whose values vary, by chance or the clock, counts in place of its keys.
	var kept []string
	for _, name := range trail.Digest.Varying(reference.Observed.Digest) {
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
	for _, key := range trail.BootOnly {
		if hides(reference, key) && !slices.Contains(kept, key.Name) {
			delete(trail.Facts, key)
			delete(trail.ExtraKeysByBootFile, key)
		}
	}

	for key, value := range outputs {
		trail.Facts[key] = input.WithWay(value, way)
	}
	for _, name := range trail.Digest.OtherVariables(reference.Observed.Digest) {
		trail.Facts[input.Unasked.Of(name)] = input.WithWay(strconv.FormatBool(true), way)
	}
	boots.Learn(way, outputs)
	trail.Facts[input.Effects.Key()] = input.WithWay(boots.Effects(way), way)
	if way != "" {
		trail.Facts[input.Way.Of(way)] = ""
	}
	for _, effect := range reference.Effects {
		because(effect)
	}
}
