// Package workspace is the first stage: the project as one call finds it.
//
// A Workspace is a snapshot of the files, with the toolchain and the call's settings. It does not
// change, and every later stage reads it. It is also the one place that makes a job's task.Setup.
package workspace

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"probe/internal/base/environ"
	"probe/internal/project"
	"probe/internal/project/config"
	"probe/internal/project/tree"
	"probe/internal/protocol/checkout"
	"probe/internal/record/input"
	"probe/internal/runner/worker"
	"probe/internal/tool"
)

// Workspace is the project at one moment.
type Workspace struct {
	Project project.Project
	Config  config.Config
	// Env is the caller's.
	Env      environ.Env
	Settings Settings
	// Began is when the call did.
	Began    time.Time
	Snapshot *tree.Snapshot
	// Packages identifies what Composer has installed, and Code that and the project's PHP.
	Packages tree.Hash
	Code     string

	reader *Reader
	// views identifies what goes into a compiled view besides its source.
	views  string
	assets func() *Assets
}

// Reader opens one project's workspaces, and keeps what it has read while the files hold. It is safe for concurrent use.
type Reader struct {
	project     project.Project
	scanner     *tree.Scanner
	disk        *input.Disk
	stretcher   input.Stretcher
	assets      assetCache
	blade       bladeCache
	matrixFiles tree.Cache[bool]
	// tracked has the files that git tracks, under the path of its index.
	tracked tree.Cache[map[string]bool]
	// committed has, under the path of HEAD's reflog, the text in HEAD of each file that was asked for.
	committed tree.Cache[*sync.Map]
}

// NewReader returns a reader that has read nothing yet.
func NewReader(p project.Project) *Reader {
	return &Reader{project: p, scanner: tree.NewScanner(p.Root), disk: input.NewDisk(p)}
}

// Open takes a snapshot for a call that began then.
func (r *Reader) Open(call *tool.Call, settings Settings, began time.Time) (*Workspace, error) {
	return Workspace{Project: call.Project, Config: call.Config, Env: call.Env, Settings: settings, Began: began, reader: r}.Rescan()
}

// Scan takes a bare snapshot, without these folders, for a caller that has no toolchain.
func (r *Reader) Scan(skipped []string) (*tree.Snapshot, error) {
	return r.scanner.Scan(slices.Concat(skipped, []string{r.project.HomeInside()}))
}

// Checkout describes the project for another machine, and compares it with such a description.
func (r *Reader) Checkout() *checkout.Reader {
	return checkout.NewReader(r.project, r.scanner, worker.SourceHash)
}

// Rescan returns the same call's workspace as the project is now.
func (w Workspace) Rescan() (*Workspace, error) {
	snapshot, err := w.reader.Scan(w.Settings.Toolchain.Generated())
	if err != nil {
		return nil, err
	}
	w.Snapshot, w.Packages = snapshot, w.reader.scanner.Hash(w.Project.Path(w.PackageList()))
	w.Code = string(tree.Sum(string(snapshot.Code), string(w.Packages)))
	w.views = w.viewInputs()
	w.assets = sync.OnceValue(w.findAssets)
	return &w, nil
}

// WithOutsiders returns a workspace whose jobs also know these test files, which no suite lists.
func (w Workspace) WithOutsiders(files []string) *Workspace {
	w.Settings.outsiders = files
	return &w
}

// WithUnsent returns a workspace that knows which of its PHP files remote runners do not get.
func (w Workspace) WithUnsent(files []string) *Workspace {
	w.Settings.Unsent = files
	return &w
}

// PackageList is the file in which Composer lists what it has installed.
func (w *Workspace) PackageList() string { return project.PackageList(w.Settings.Toolchain.Vendor) }

// BorrowedVendorNotice warns of a vendor folder that is a link to another checkout's. It is empty for any other.
func (w *Workspace) BorrowedVendorNotice() string {
	vendor := w.Settings.Toolchain.Vendor
	owner, isVendor := strings.CutSuffix(w.Project.VendorElsewhere(vendor), "/"+vendor)
	if !isVendor || !Exists(w.Project, owner+"/composer.json") {
		return ""
	}
	return fmt.Sprintf("%s is a link into %s, so Composer loads that checkout's classes and not these. Copy the folder instead.", vendor, owner)
}

// Manifest describes the snapshot for another machine, without these files that Probe writes.
func (w *Workspace) Manifest(outputs []string) checkout.Manifest {
	return w.reader.Checkout().Describe(w.Snapshot, w.Settings.Toolchain, w.Settings.Configuration.Path, outputs...)
}

// InputSources is all that the workspace can tell of the values of inputs. noted are the outputs that the records list.
func (w *Workspace) InputSources(noted []string) input.Sources {
	return input.Sources{
		Project: w.Project, Toolchain: w.Settings.Toolchain, Configuration: w.Settings.Configuration.Path, Snapshot: w.Snapshot,
		Scanner: w.reader.scanner, Disk: w.reader.disk, Stretcher: &w.reader.stretcher,
		Env: w.Env, Incidental: w.Config.IncidentalVariables, Commands: w.Config.Commands,
		Assets:   func() (files, links []string) { return w.Assets().Files, w.Assets().Links },
		IsOutput: func(file string) bool { return w.IsOutput(file, noted) }, IsDisposable: w.IsDisposable,
		Tracked: sync.OnceValue(w.trackedFiles), Committed: w.committedText,
	}
}

// FileValue reads the value that a path's input.File key has now.
func (w *Workspace) FileValue(name string) string {
	return w.reader.disk.Value(input.File.Of(name), w.Settings.Toolchain.Vendor)
}

// FilesUnder replaces each folder by its files. Any other path stays, to be accounted for or not.
func (w *Workspace) FilesUnder(paths []string) []string {
	var files []string
	for _, given := range paths {
		before := len(files)
		if _, isFile := w.Snapshot.Lookup(given); !isFile {
			for _, file := range w.Snapshot.Files {
				if project.Under(file.Path, given) {
					files = append(files, file.Path)
				}
			}
		}
		if len(files) == before {
			files = append(files, given)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// HashOf covers files of the snapshot, and is empty if one of them is not in it.
func (w *Workspace) HashOf(paths ...string) tree.Hash {
	digest := tree.NewDigest()
	for _, file := range paths {
		hash := w.Snapshot.Hash(file)
		if hash == "" {
			return ""
		}
		digest.Add(file, string(hash))
	}
	return digest.Sum()
}

// EditedSince names code or configuration that is no longer as the snapshot has it, if there is any.
// Other files are left out, because a change to one may as well be a test's own doing.
func (w *Workspace) EditedSince() string {
	now, err := w.Rescan()
	if err != nil {
		return "The project"
	}
	if now.Packages != w.Packages {
		return w.Settings.Toolchain.Vendor
	}
	was := w.Settings.Configuration
	if is, err := w.Project.FrameworkConfig(was.Path); err != nil || !bytes.Equal(is.Text, was.Text) {
		return was.Path
	}
	if now.Snapshot.Code == w.Snapshot.Code {
		return ""
	}
	for _, file := range slices.Concat(now.Snapshot.Files, w.Snapshot.Files) {
		if now.Snapshot.Hash(file.Path) != w.Snapshot.Hash(file.Path) {
			return file.Path
		}
	}
	return ""
}
