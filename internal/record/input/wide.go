package input

import (
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"probe/internal/project/ignore"
	"probe/internal/project/tree"
)

// FilesBehind lists the files that a wide key stands for, without Probe's reports and what tests left.
func (v *Values) FilesBehind(key Key) []string {
	var files []string
	if key.Kind == Assets {
		assets, _ := v.sources.Assets()
		files = slices.Concat(assets, v.storage())
	} else {
		for _, file := range v.sources.Snapshot.Files {
			files = append(files, file.Path)
		}
		files = append(files, v.storage()...)
	}
	if key.Kind == CommandReads {
		files = v.filesRead(key.Name, files)
	}
	return slices.DeleteFunc(files, func(file string) bool { return v.sources.IsOutput(file) || v.IsLeftover(file) })
}

// wide reads the value of a wide key.
func (v *Values) wide(key Key) string {
	digest := tree.NewDigest()
	if key.Kind == CommandReads {
		patterns, described := v.sources.Commands[key.Name]
		if !described {
			return ""
		}
		digest.Add(patterns...)
	}
	for _, file := range v.FilesBehind(key) {
		digest.Add(file)
		if key.Kind != Names {
			digest.Add(v.onDisk(File.Of(file)))
		}
	}
	if key.Kind == Assets {
		_, links := v.sources.Assets()
		for _, link := range links {
			digest.Add(link, v.Links()[Link.Of(link)])
		}
	}
	return Short(digest.Sum())
}

// filesRead lists the project's files that an entry of selective.commands names. A pattern that
// starts with a folder is followed there, since a snapshot leaves out vendor/ and node_modules/.
func (v *Values) filesRead(entry string, files []string) []string {
	var reads ignore.Rules
	for _, pattern := range v.sources.Commands[entry] {
		reads.Add(".", pattern)
		start, _ := doublestar.SplitPattern(strings.Trim(pattern, "/") + "/*")
		if start == "." {
			continue
		}
		// What cannot be read here is not read by the command either.
		_ = fs.WalkDir(os.DirFS(v.sources.Project.Root), start, func(name string, found fs.DirEntry, err error) error {
			if err == nil && !found.IsDir() {
				files = append(files, name)
			}
			return nil
		})
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool { return !reads.Match(file) })
}

// listStorage lists what Laravel's storage folder holds besides scratch files. A snapshot leaves it out.
func (v *Values) listStorage() (files []string) {
	if !v.sources.Toolchain.Laravel {
		return nil
	}
	home := v.sources.Project.HomeInside()
	// A folder that cannot be read is one that no test reads.
	_ = fs.WalkDir(os.DirFS(v.sources.Project.Root), "storage", func(name string, entry fs.DirEntry, err error) error {
		if name == "storage/logs" || name == "storage/framework" || name == home {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			files = append(files, name)
		}
		return nil
	})
	return files
}
