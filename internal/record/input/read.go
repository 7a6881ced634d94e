package input

import (
	"context"
	"os"
	"path"
	"strings"

	"probe/internal/project"
	"probe/internal/project/tree"
	"probe/internal/record/command"
)

// The functions here read the value of one kind each. The table in kinds.go names them.

func (v *Values) onDisk(key Key) string { return v.sources.Disk.Value(key, v.sources.Toolchain.Vendor) }

// framework also tells a checkout whose tests load another's classes from one whose tests load its own.
func (v *Values) framework(Key) string {
	value := v.sources.Toolchain.Framework + " " + v.sources.Configuration
	if elsewhere := v.sources.Project.VendorElsewhere(v.sources.Toolchain.Vendor); elsewhere != "" {
		value += " in " + elsewhere
	}
	return value
}

func (v *Values) packageList(Key) string {
	return v.onDisk(File.Of(project.PackageList(v.sources.Toolchain.Vendor)))
}

func (v *Values) packageContents(Key) (value string) {
	value, v.newestPackageFile = v.sources.Disk.Packages(context.WithoutCancel(v.ctx), v.sources.Toolchain.Vendor)
	return value
}

func (v *Values) namespaces(Key) string {
	return NamespaceRules(v.sources.readSmall("composer.json"))
}

func (v *Values) classMap(Key) string {
	return Short(v.sources.Scanner.Hash(v.sources.Project.Path(v.sources.Toolchain.Vendor + "/composer/autoload_classmap.php")))
}

func (v *Values) loadedWith(key Key) string {
	return Short(tree.Sum(v.sources.LoadedWith(key.Name)...))
}

func (v *Values) dataSets(Key) string {
	digest := tree.NewDigest()
	for _, file := range v.sources.Snapshot.Files {
		if strings.HasSuffix(file.Path, "/Datasets.php") || (strings.Contains(file.Path, "/Datasets/") && path.Ext(file.Path) == ".php") {
			digest.Add(file.Path)
		}
	}
	return Short(digest.Sum())
}

func (v *Values) commandOutput(key Key) string {
	folder, line, _ := strings.Cut(key.Name, "\t")
	return Short(ParseCommand(line, v.sources.Project.Root).Output(v.ctx, v.sources.Project.Path(folder), v.sources.Env))
}

func (v *Values) readLinks() map[Key]string {
	_, links := v.sources.Assets()
	targets := make(map[Key]string, len(links))
	for _, link := range links {
		targets[Link.Of(link)], _ = os.Readlink(v.sources.Project.Path(link))
	}
	return targets
}

// RootMark stands for the project's folder in a command line, so that a record serves any checkout.
const RootMark = "<project>"

// ParseCommand reads a command line that has RootMark, for the project at root.
func ParseCommand(line, root string) command.Line {
	return command.Parse(strings.ReplaceAll(line, RootMark, root))
}
