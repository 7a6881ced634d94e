package workspaces

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"

	"probe/internal/project/tree"
	"probe/internal/protocol/filetree"
	"probe/internal/protocol/transfer"
)

// sideBySide is how many packs are fetched, or files copied, at a time.
const sideBySide = 4

// Fetch asks a run's coordinator for a pack. It may be called concurrently.
type Fetch func(request []byte) ([]byte, error)

// item is an entry with its path.
type item struct {
	path  string
	entry filetree.Entry
}

// each does the work for each value, side by side, and stops at the first error.
func each[T any](ctx context.Context, values []T, work func(T) error) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	waiting := make(chan T, len(values))
	for _, value := range values {
		waiting <- value
	}
	close(waiting)
	var group sync.WaitGroup
	for range min(sideBySide, len(values)) {
		group.Go(func() {
			for value := range waiting {
				if ctx.Err() != nil {
					return
				}
				if err := work(value); err != nil {
					fail(err)
				}
			}
		})
	}
	group.Wait()
	return context.Cause(ctx)
}

// download fetches the items' content in packs, and gives each to take, which must check it. take is called concurrently.
func (fetch Fetch) download(ctx context.Context, items []item, take func(item, io.Reader) error) error {
	return each(ctx, intoPacks(items), func(parts []filetree.Part) error {
		contents, err := fetch.parts(parts)
		for i := 0; err == nil && i < len(parts); i++ {
			err = take(item{parts[i].Path, parts[i].Entry}, &partReader{fetch: fetch, part: parts[i], unread: contents[i]})
		}
		return err
	})
}

func (fetch Fetch) parts(parts []filetree.Part) ([][]byte, error) {
	pack, err := fetch(filetree.Request(parts))
	if err != nil {
		return nil, err
	}
	return filetree.Unpack(parts, pack)
}

// intoPacks groups the items' first parts. Runners that lack the same files ask for the same packs, which are then uploaded once.
func intoPacks(items []item) (packs [][]filetree.Part) {
	var size int64
	for _, one := range items {
		part := filetree.Part{Path: one.path, Entry: one.entry}
		if len(packs) == 0 || size+part.Size() > filetree.PackBytes || len(packs[len(packs)-1]) == filetree.MaxParts {
			packs, size = append(packs, nil), 0
		}
		packs[len(packs)-1] = append(packs[len(packs)-1], part)
		size += part.Size()
	}
	return packs
}

// partReader reads an entry's content, and fetches each part after the first as it is needed.
type partReader struct {
	fetch  Fetch
	part   filetree.Part
	unread []byte
}

func (r *partReader) Read(into []byte) (int, error) {
	if len(r.unread) == 0 {
		r.part.Offset += r.part.Size()
		if r.part.Size() == 0 {
			return 0, io.EOF
		}
		contents, err := r.fetch.parts([]filetree.Part{r.part})
		if err != nil {
			return 0, err
		}
		r.unread = contents[0]
	}
	n := copy(into, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// resolve returns the whole tree of a run. Level by level, it fetches the listings that no known tree has in the same place.
func (fetch Fetch) resolve(ctx context.Context, summary transfer.Summary, known []filetree.Entry) (filetree.Entry, error) {
	root := filetree.Entry{Mode: fs.ModeDir | filetree.RootPermissions, Hash: summary.Root, Size: summary.Size}
	entries := 0
	for level := map[string]*filetree.Entry{".": &root}; len(level) > 0; {
		var unknown []item
		for name, folder := range level {
			folder.Folder = findFolder(known, name, folder.Hash)
			if folder.Folder == nil {
				unknown = append(unknown, item{name, *folder})
			}
		}
		slices.SortFunc(unknown, byPath)
		for _, one := range unknown {
			if one.entry.Size < 0 || one.entry.Size > filetree.MaxListingBytes {
				return root, fmt.Errorf("the folder %s has too many entries", one.path)
			}
		}
		err := fetch.download(ctx, unknown, func(one item, content io.Reader) (err error) {
			level[one.path].Folder, err = readListing(one, content)
			return err
		})
		if err != nil {
			return root, err
		}

		below := map[string]*filetree.Entry{}
		for _, one := range unknown {
			children := level[one.path].Folder.Entries
			entries += len(children)
			for i, child := range children {
				if child.Mode.IsDir() {
					below[filetree.Join(one.path, child.Name)] = &children[i]
				}
			}
		}
		if entries > filetree.MaxEntries {
			// Check says so.
			break
		}
		level = below
	}
	return root, filetree.Check(root)
}

func findFolder(known []filetree.Entry, name string, hash tree.Hash) *filetree.Folder {
	for _, root := range known {
		if e, found := root.Find(name); found && e.Mode.IsDir() && e.Hash == hash {
			return e.Folder
		}
	}
	return nil
}

func readListing(folder item, content io.Reader) (*filetree.Folder, error) {
	listing, err := io.ReadAll(content)
	if err != nil {
		return nil, err
	}
	if tree.HashBytes(listing) != folder.entry.Hash {
		return nil, fmt.Errorf("the listing of %s %w", folder.path, errMismatch)
	}
	return filetree.Decode(listing)
}
