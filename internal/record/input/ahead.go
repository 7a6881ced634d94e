package input

import (
	"context"
	"iter"
	"sync"

	"probe/internal/project/tree"
)

// ReadAhead starts on what these stored facts will need and no boot decides, so that the app can boot meanwhile: the slow
// hashes of variables, and in a process's first call the files, their outlines and the packages. stop drops what is left to do.
func (v *Values) ReadAhead(facts iter.Seq2[Key, string]) (stop func()) {
	sources, environment, salt := v.sources, v.environment, v.Value(Packages.Key())
	disk, vendor := sources.Disk, sources.Toolchain.Vendor
	var variables, files []Key
	isFirst, hasPackages := !disk.hasReadAhead.Swap(true), false
	for key, value := range facts {
		switch {
		case key.Kind == Variable && value != Unread && sources.SharedKey() == "":
			variables = append(variables, key)
		case !isFirst:
		case key.IsContent():
			files = append(files, key)
		case key.Kind == Vendor:
			hasPackages = true
		}
	}

	ctx, cancel := context.WithCancel(v.ctx)
	var group sync.WaitGroup
	packages, newest := "", tree.Signature{}
	group.Go(func() {
		// A boot may write a file, so each is asked for again. Its hash then serves, if it has not changed.
		for _, key := range files {
			if ctx.Err() != nil {
				return
			}
			content, _ := disk.File(key.Name, vendor)
			if key.Kind == Shape {
				disk.Outline(key.Name, content)
			}
		}
		for _, key := range variables {
			if ctx.Err() != nil {
				return
			}
			sources.Stretcher.Value(key, environment.values[key.Name], salt)
		}
		if hasPackages {
			packages, newest = disk.Packages(ctx, vendor)
		}
	})
	return func() {
		cancel()
		group.Wait()
		if _, known := v.known[Vendor.Key()]; !known && packages != "" {
			v.known[Vendor.Key()], v.newestPackageFile = packages, newest
		}
	}
}
