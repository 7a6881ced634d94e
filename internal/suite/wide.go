package suite

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"probe/internal/project/tree"
	"probe/internal/record/input"
)

// isWide reports whether the key stands for many of the project's files, among which tests may write.
func isWide(key string) bool {
	return key == input.Tree || key == input.Names || key == input.Assets || strings.HasPrefix(key, input.CommandReads)
}

// filesBehind lists the files that a wide key stands for, without Probe's reports and what tests left.
func (p *present) filesBehind(key string) []string {
	var files []string
	if key == input.Assets {
		assets, _ := p.assetPaths()
		files = slices.Concat(assets, p.stored())
	} else {
		for _, file := range p.snapshot.Files {
			files = append(files, file.Path)
		}
		files = append(files, p.stored()...)
	}
	if entry, isCommand := strings.CutPrefix(key, input.CommandReads); isCommand {
		files = p.filesRead(entry, files)
	}
	return slices.DeleteFunc(files, func(file string) bool { return p.isReport(file) || p.isLeftover(file) })
}

func (p *present) readWide(key string) string {
	digest := tree.NewDigest()
	if entry, isCommand := strings.CutPrefix(key, input.CommandReads); isCommand {
		patterns, described := p.call.Config.Commands[entry]
		if !described {
			return ""
		}
		digest.Add(patterns...)
	}
	for _, file := range p.filesBehind(key) {
		digest.Add(file)
		if key != input.Names {
			digest.Add(p.disk.Value(input.File+file, p.toolchain.Vendor))
		}
	}
	if key == input.Assets {
		_, links := p.assetPaths()
		for _, link := range links {
			digest.Add(link, p.links()[input.Link+link])
		}
	}
	return input.Short(digest.Sum())
}

func (p *present) readDataSets() string {
	digest := tree.NewDigest()
	for _, file := range p.snapshot.Files {
		if strings.HasSuffix(file.Path, "/Datasets.php") || (strings.Contains(file.Path, "/Datasets/") && path.Ext(file.Path) == ".php") {
			digest.Add(file.Path)
		}
	}
	return input.Short(digest.Sum())
}

// storedFiles lists what Laravel's storage folder holds besides scratch files. A snapshot leaves it out.
func (s *session) storedFiles() (files []string) {
	if !s.toolchain.Laravel {
		return nil
	}
	// A folder that cannot be read is one that no test reads.
	_ = fs.WalkDir(os.DirFS(s.call.Project.Root), "storage", func(name string, entry fs.DirEntry, err error) error {
		if name == "storage/logs" || name == "storage/framework" || name == s.call.Project.HomeInside() {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			files = append(files, name)
		}
		return nil
	})
	return files
}
