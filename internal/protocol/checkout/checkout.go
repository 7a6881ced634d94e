// Package checkout proves that two folders, such as those of a matrix's jobs, hold the same project.
//
// A manifest has the files that git tracks, new ones beside the code, and the installed packages. It
// leaves out what is a machine's own: `.env`, ignored files, and what a job writes elsewhere.
package checkout

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"probe/internal/base/bounded"
	"probe/internal/base/buildinfo"
	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/project/git"
	"probe/internal/project/ignore"
	"probe/internal/project/tree"
	"probe/internal/record/input"
)

// Manifest is the part of a tree.Manifest that another machine must share, in the form that plans
// store. It holds only relative paths and short hashes.
type Manifest struct {
	// Probe identifies the build, since jobs and the PHP side change with it.
	Probe  string `json:"probe"`
	Vendor string `json:"vendor"`
	// Skipped are the folders that were not walked.
	Skipped  []string          `json:"skipped"`
	Packages map[string]string `json:"packages"`
	Files    map[string]string `json:"files"`
	// Tracked means that git chose the files.
	Tracked bool `json:"tracked,omitempty"`
}

// Reader describes and compares one folder, hashing only what has changed. It is safe for concurrent use.
type Reader struct {
	project project.Project
	scanner *tree.Scanner
	// phpSource hashes the PHP side of this build.
	phpSource func() tree.Hash
}

// NewReader returns a reader that shares the scanner's hashes. phpSource is worker.SourceHash.
func NewReader(p project.Project, scanner *tree.Scanner, phpSource func() tree.Hash) *Reader {
	return &Reader{project: p, scanner: scanner, phpSource: phpSource}
}

// Build identifies this Probe, given the hash of its PHP side. Two machines work together only if theirs are equal.
func Build(phpSource tree.Hash) string {
	return buildinfo.Version() + " (" + input.Short(phpSource)[:8] + ")"
}

// CheckBuild returns an error unless the coordinator's Build is this one.
func CheckBuild(coordinators string, phpSource tree.Hash) error {
	if own := Build(phpSource); coordinators != own {
		return fault.New(fault.Unfit, "its Probe is %s, and the coordinator's is %s", own, coordinators)
	}
	return nil
}

// Describe makes the manifest of a snapshot. configuration is the test framework's, and outputs are files that Probe writes.
func (r *Reader) Describe(snapshot *tree.Snapshot, toolchain project.Toolchain, configuration string, outputs ...string) Manifest {
	m := Manifest{
		Probe: Build(r.phpSource()), Vendor: toolchain.Vendor, Skipped: toolchain.Generated(), Packages: r.packages(toolchain.Vendor), Files: map[string]string{},
	}
	tracked, ignored := r.tracked(), ignore.Load(r.project.Root, snapshot)
	code := codeFolders(maps.Keys(tracked))
	for _, file := range snapshot.Files {
		// Without git, anything in a folder may be the project's. Reports land in the root.
		beside := code[topFolder(file.Path)] || tracked == nil
		isNew := beside && (file.Hash != "" || strings.Contains(file.Path, "/") || file.Path == "composer.json") && !ignored.Match(file.Path)
		if file.Path == configuration || (isNew && !isOwn(file.Path) && !slices.Contains(outputs, file.Path)) {
			m.Files[file.Path] = r.hash(snapshot, file.Path)
		}
	}
	for file := range tracked {
		if m.covers(file) && !slices.Contains(outputs, file) {
			m.Files[file] = r.hash(snapshot, file)
		}
	}
	maps.DeleteFunc(m.Files, func(_, hash string) bool { return hash == input.Absent })
	m.Tracked = tracked != nil
	return m
}

func (r *Reader) tracked() map[string]bool {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	return git.Tracked(ctx, r.project.Root, os.Environ())
}

func isOwn(file string) bool { return file == ".env" || path.Ext(file) == ".log" }

// covers reports whether a tracked file belongs in the manifest.
func (m Manifest) covers(file string) bool {
	generated := slices.ContainsFunc(m.Skipped, func(folder string) bool { return project.Under(file, folder) })
	return !isOwn(file) && (!generated || project.Under(file, "storage/app"))
}

// topFolder is empty for a file in the root.
func topFolder(file string) string { return file[:strings.IndexByte(file, '/')+1] }

func codeFolders(files iter.Seq[string]) map[string]bool {
	folders := map[string]bool{"": true}
	for file := range files {
		if path.Ext(file) == ".php" {
			folders[topFolder(file)] = true
		}
	}
	return folders
}

// hash is what Manifest.Files has for a file. It leaves out modes and links, which archives and mounts lose.
func (r *Reader) hash(snapshot *tree.Snapshot, name string) string {
	file, exists := snapshot.Lookup(name)
	if file.Hash == "" {
		file, exists = r.scanner.EntryThroughLinks(name, r.project.Path(name))
	}
	switch {
	case !exists:
		return input.Absent
	case file.Mode.IsDir():
		return input.Folder
	case !file.Mode.IsRegular():
		return input.Special
	}
	return input.Short(file.Hash)
}

func (r *Reader) packages(vendor string) map[string]string {
	text, _ := bounded.Generated.ReadFile(r.project.Path(project.PackageList(vendor)))
	return input.PackageVersions(text)
}

// Compare returns nil if the folder holds what the manifest describes, and else an error that says
// what differs. Tests leave files behind, so not every extra one counts.
func (r *Reader) Compare(m Manifest) error { return r.compare(m, false) }

// CompareCode is Compare for a folder in which tests may have written. It looks only
// at the packages and at the manifest's PHP files.
func (r *Reader) CompareCode(m Manifest) error { return r.compare(m, true) }

func (r *Reader) compare(m Manifest, codeOnly bool) error {
	if err := CheckBuild(m.Probe, r.phpSource()); err != nil {
		return err
	}
	snapshot, err := r.scanner.Scan(append(slices.Clone(m.Skipped), r.project.HomeInside()))
	if err != nil {
		return fault.New(fault.Unfit, "%v", err)
	}
	if _, err := os.Stat(r.project.Path(m.Vendor + "/autoload.php")); err != nil {
		return fault.New(fault.Unfit, "%s/autoload.php is missing", m.Vendor)
	}
	differences := append(packageDifferences(m.Packages, r.packages(m.Vendor), m.Vendor), r.fileDifferences(m, snapshot, codeOnly)...)
	const maxShown = 5
	switch {
	case len(differences) == 0:
		return nil
	case len(differences) > maxShown:
		return fault.New(fault.Unfit, "%s, and %d more", strings.Join(differences[:maxShown], ", "), len(differences)-maxShown)
	}
	return fault.New(fault.Unfit, "%s", strings.Join(differences, ", "))
}

func packageDifferences(wanted, own map[string]string, vendor string) (differences []string) {
	if len(own) == 0 && len(wanted) > 0 {
		return []string{vendor + "/ has no installed packages"}
	}
	both := maps.Clone(own)
	maps.Copy(both, wanted)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		switch {
		case own[name] == "":
			differences = append(differences, "the package "+name+" is not installed")
		case wanted[name] == "":
			differences = append(differences, "the package "+name+" is extra")
		case own[name] != wanted[name]:
			differences = append(differences, fmt.Sprintf("the package %s is %s and not %s", name, own[name], wanted[name]))
		}
	}
	return differences
}

func (r *Reader) fileDifferences(m Manifest, snapshot *tree.Snapshot, codeOnly bool) (differences []string) {
	for file, wanted := range m.Files {
		if codeOnly && path.Ext(file) != ".php" {
			continue
		}
		if own := r.hash(snapshot, file); own == input.Absent {
			differences = append(differences, file+" is missing")
		} else if own != wanted {
			differences = append(differences, file+" differs")
		}
	}
	if !codeOnly {
		for _, file := range r.extraFiles(m, snapshot) {
			differences = append(differences, file+" is extra")
		}
	}
	slices.Sort(differences)
	return differences
}

// extraFiles lists what the manifest lacks and this folder has: a tracked file, or PHP beside the code.
func (r *Reader) extraFiles(m Manifest, snapshot *tree.Snapshot) []string {
	extra, ignored, code := map[string]bool{}, ignore.Load(r.project.Root, snapshot), codeFolders(maps.Keys(m.Files))
	for _, file := range snapshot.Files {
		extra[file.Path] = file.IsPHP() && m.Files[file.Path] == "" && code[topFolder(file.Path)] && !ignored.Match(file.Path)
	}
	if m.Tracked {
		for file := range r.tracked() {
			extra[file] = m.Files[file] == "" && m.covers(file) && r.hash(snapshot, file) != input.Absent
		}
	}
	maps.DeleteFunc(extra, func(_ string, is bool) bool { return !is })
	return slices.Collect(maps.Keys(extra))
}
