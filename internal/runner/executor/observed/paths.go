package observed

import (
	"path/filepath"
	"slices"
	"strings"

	"probe/internal/project/tree"
	"probe/internal/record/input"
	"probe/internal/runner/executor/event"
)

// existence has the value of an Exists key for each kind of path.
var existence = map[event.PathKind]string{event.File: input.Present, event.Folder: input.Folder, event.Absent: input.Absent, event.Special: input.Special}

// addPaths adds the files and folders that the process looked for, read, listed or wrote.
func (b builder) addPaths() {
	for path, use := range b.raw.Paths {
		b.addUse(path, use)
	}
	for path, listing := range b.raw.Listings {
		b.add(input.Listing, path, input.Short(listing.Hash), listing.BootOnly)
		if b.places.inProject(path+"/") && !b.places.inPackage(path) {
			b.observation.Entries[b.places.Name(path)] = listing.Entries
		}
	}
	for _, path := range b.raw.Changed {
		if b.places.inProject(path) {
			b.add(input.Wrote, path, "", false)
		}
	}
	for _, path := range b.raw.Created {
		b.add(input.Wrote, path, input.Created, false)
	}
}

// add gives a path a value under each of its names. bootOnly means that it only went into config, routes and listeners.
func (b builder) add(kind input.Kind, path, value string, bootOnly bool) {
	for _, name := range b.places.names(path) {
		b.observation.Facts[kind.Of(name)] = value
		if bootOnly {
			b.observation.BootOnly = append(b.observation.BootOnly, kind.Of(name))
		}
	}
}

func (b builder) addUse(path string, use event.PathUse) {
	if !use.Complete() {
		b.observation.ChangedDuringRun = b.places.Name(path)
		return
	}
	direct, inBoot := use.Direct(), use.InBoot()
	if direct == event.Included && slices.Contains(b.raw.Providers, path) {
		direct, inBoot = event.Unused, event.Included
	}
	if use.Kind() != event.File || max(direct, inBoot) == event.Found {
		b.add(input.Exists, path, existence[use.Kind()], direct == event.Unused)
		return
	}
	value, known := b.contentAsRead(path, use)
	if !known {
		b.noteChange(path)
		return
	}
	b.add(input.File, path, value, direct < event.Included)
	if direct == event.Found {
		b.add(input.Exists, path, input.Present, false)
	}
}

// contentAsRead is the value that a file had when the process read it, if that is known.
func (b builder) contentAsRead(path string, use event.PathUse) (value string, known bool) {
	if hash := use.Hash(); hash != "" {
		return input.Short(hash) + strings.TrimLeft(hash, "0123456789abcdef"), true
	}
	value, signature := b.reader.disk.File(b.places.Name(path), b.vendor)
	return value, signature != (tree.Signature{}) && signature.Predates(b.began)
}

// noteChange names a file that something other than the process has changed since it began.
func (b builder) noteChange(path string) {
	name := b.places.Name(path)
	switch {
	case b.places.inProject(path) && b.ranTests && (filepath.Ext(path) != ".php" || input.IsManifest(name)):
		b.observation.Moved = append(b.observation.Moved, name)
	case b.places.isTemporary(path):
		// Temporary files are made and removed without the recorder's knowledge.
	default:
		b.observation.ChangedDuringRun = name
	}
}
