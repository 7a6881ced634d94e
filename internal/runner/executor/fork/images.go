package fork

import (
	"os"
	"path/filepath"
	"slices"

	"probe/internal/base/atomicfile"
	"probe/internal/project"
	"probe/internal/project/store"
	"probe/internal/project/tree"
	"probe/internal/runner/executor/event"
)

// How many database images are kept for all slots, and how many more for each slot alone.
const (
	maxImages     = 12
	maxSlotImages = 4
)

func (h *Host) preparedDir() string { return h.Project.PreparedDir() }

// KeepImages moves a fork's database images to where every slot finds them. One whose inputs were
// written after the fork began may not match them, and is dropped. An image only saves time, so a
// failure to keep one is no error.
func (h *Host) KeepImages(t *Transcript) {
	for image := range All[event.Image](t) {
		if slices.ContainsFunc(image.Inputs, func(path string) bool { return !tree.Stat(path).Predates(t.Began) }) {
			continue
		}
		name := filepath.Base(image.Name)
		content, err := os.ReadFile(filepath.Join(h.Worker.Scratch(), name))
		if err != nil || os.MkdirAll(h.preparedDir(), 0o700) != nil {
			continue
		}
		_ = atomicfile.Write(filepath.Join(h.preparedDir(), name), content, atomicfile.Options{Draft: "draft-" + h.token, Mode: 0o600})
		store.KeepNewest(h.preparedDir(), project.SharedImages, maxImages)
		store.KeepNewest(h.preparedDir(), "database-slot-"+h.token+"-*", maxSlotImages)
	}
}
