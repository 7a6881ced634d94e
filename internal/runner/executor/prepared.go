package executor

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"probe/internal/project/store"
	"probe/internal/project/tree"
)

// How many images are kept for all slots, and how many more for each slot alone.
const (
	mostImages     = 12
	mostSlotImages = 4
)

// image is a database image that a fork left in the scratch folder, with the files that it was made from.
type image struct {
	name   string
	inputs []string
}

func (s *Slot) preparedDir() string { return filepath.Join(s.project.Home, "prepared") }

// keepImages moves a fork's images to where every slot finds them. One whose inputs were written
// after the fork began may not match them, and is dropped. An image only saves time, so a failure
// to keep one is no error.
func (s *Slot) keepImages(images []image, began time.Time) {
	for _, made := range images {
		if slices.ContainsFunc(made.inputs, func(path string) bool { return !tree.Stat(path).Predates(began) }) {
			continue
		}
		name := filepath.Base(made.name)
		content, err := os.ReadFile(filepath.Join(s.worker.Scratch(), name))
		draft := filepath.Join(s.preparedDir(), "draft-"+s.token)
		if err != nil || os.MkdirAll(s.preparedDir(), 0o700) != nil {
			continue
		}
		if os.WriteFile(draft, content, 0o600) != nil || os.Rename(draft, filepath.Join(s.preparedDir(), name)) != nil {
			_ = os.Remove(draft)
		}
		store.KeepNewest(s.preparedDir(), "database-v*", mostImages)
		store.KeepNewest(s.preparedDir(), "database-slot-"+s.token+"-*", mostSlotImages)
	}
}
