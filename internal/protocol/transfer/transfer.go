// Package transfer decides which files of a project go to remote runners, and which are a runner's own.
//
// The project's files and its packages travel. What git ignores, and what is known to hold secrets, stays unless
// the setting fleet.send names it. The same rules, applied to a runner's checkout, give the files that it adds.
package transfer

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"probe/internal/base/fault"
	"probe/internal/project"
	"probe/internal/project/tree"
	"probe/internal/protocol/filetree"
)

// maxWithheld bounds the paths that a Summary names.
const maxWithheld = 16

// Summary is what a runner is told of the files that a run is for.
type Summary struct {
	// Probe identifies the coordinator's build.
	Probe string `json:"probe"`
	// Owner identifies the coordinator's checkout, whose runs can share a warm workspace in turn.
	Owner  string `json:"owner"`
	Origin Origin `json:"origin,omitzero"`
	// Root and Size are the hash and the length of the root's listing.
	Root tree.Hash `json:"root"`
	Size int64     `json:"size"`
	// Withheld names some of the paths that stay with the coordinator, and that tests may need.
	Withheld []string `json:"withheld,omitempty"`
}

// Snapshot is the files that travel, as they were at one moment. It is safe for concurrent use.
type Snapshot struct {
	Summary Summary

	dir  string
	root filetree.Entry

	mu      sync.Mutex
	changed error
}

// Pack answers a runner's request. It never gives other content than the snapshot's.
func (s *Snapshot) Pack(request []byte) ([]byte, error) {
	pack, err := filetree.Pack(s.dir, s.root, request)
	if _, isChanged := errors.AsType[*filetree.Changed](err); isChanged {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.changed = err
	}
	return pack, err
}

// Changed names a file that a runner asked for too late, or is nil.
func (s *Snapshot) Changed() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changed
}

// Differs names a file that has other content here than in the list, or is empty.
func (s *Snapshot) Differs(files tree.Manifest) string {
	for _, file := range files {
		if sent, found := s.root.Find(file.Path); found && file.Hash != "" && sent.Mode.IsRegular() && sent.Hash != file.Hash {
			return file.Path
		}
	}
	return ""
}

// LeavesOut names the PHP files of the list that do not travel.
func (s *Snapshot) LeavesOut(files tree.Manifest) (names []string) {
	for _, file := range files {
		if _, isSent := s.root.Find(file.Path); file.IsPHP() && !isSent {
			names = append(names, file.Path)
		}
	}
	return names
}

// Sender takes snapshots of one project. It is safe for concurrent use.
type Sender struct {
	project project.Project
	scanner *filetree.Scanner
}

// NewSender returns a sender that has read nothing yet.
func NewSender(p project.Project) *Sender {
	return &Sender{project: p, scanner: filetree.NewScanner(p.Root)}
}

// Choice is what a call adds to the rules.
type Choice struct {
	Toolchain project.Toolchain
	// Send is the setting fleet.send.
	Send []string
	// Outputs are the files that Probe writes. A folder among them ends with a slash.
	Outputs []string
}

// Snapshot reads the project now. It leaves the summary's Probe and Origin to the caller.
func (s *Sender) Snapshot(ctx context.Context, choice Choice) (*Snapshot, error) {
	for _, name := range []string{choice.Toolchain.Vendor, choice.Toolchain.Framework} {
		if filepath.IsAbs(name) {
			return nil, fault.New(fault.Transfer, "%s is outside the project, so remote runners cannot get it. Install the packages inside the project.", name)
		}
	}
	for _, pattern := range choice.Send {
		if name := strings.Trim(path.Clean(pattern), "/"); !filepath.IsLocal(name) || name == "." {
			return nil, fault.New(fault.Config, "fleet.send has %q. Name files or folders inside the project, such as public/build.", pattern)
		}
	}
	filter := &sending{rules: newRules(ctx, s.project, choice.Toolchain.Packages, append(slices.Clone(choice.Send), choice.Toolchain.Framework)), outputs: choice.Outputs}
	root, err := s.scanner.Scan(filter)
	// Git that was cut short has not said all that it ignores.
	err = cmp.Or(err, ctx.Err())
	if err != nil {
		return nil, err
	}
	if err := filetree.Check(root); err != nil {
		return nil, fault.New(fault.Transfer, "The project cannot be sent to remote runners: %v. Have git ignore what the tests do not need.", err)
	}
	host, _ := os.Hostname()
	summary := Summary{Owner: string(tree.Sum(host, s.project.RuntimeDir())), Root: root.Hash, Size: root.Size, Withheld: filter.likelyNeeded()}
	return &Snapshot{Summary: summary, dir: s.project.Root, root: root}, nil
}

// sending is the filter for what travels.
type sending struct {
	*rules
	outputs []string

	noting   sync.Mutex
	withheld []string
}

func (s *sending) Takes(name string, isFolder bool) bool {
	if slices.Contains(s.outputs, name) || (isFolder && slices.Contains(s.outputs, name+"/")) {
		return false
	}
	c := s.classify(name, isFolder)
	if c == private {
		s.withhold(name)
	}
	return c == shared
}

func (s *sending) Link(name string) (target string, follow bool) {
	d := s.resolve(name)
	// Laravel ignores the link that storage:link makes, and it holds no secret.
	isStorageLink := s.packages.Laravel && project.Under(name, "public") && d.isFolder && project.Under(d.inside, "storage")
	if !isStorageLink && !s.Takes(name, d.isFolder) {
		return "", false
	}
	inVendor, isVendor := strings.CutPrefix(name, s.packages.Vendor+"/")
	isPackage := name == s.packages.Vendor || (isVendor && d.isFolder && strings.Count(inVendor, "/") <= 1)
	switch {
	case d.inside != "" && (!isPackage || s.classify(d.inside, true) == shared):
		return d.target, false
	case isPackage || s.isNamed(name) || (s.packages.Laravel && isLaravelSkeleton(name, d.isFolder)):
		return s.follow(name, d)
	}
	s.withhold(name)
	return "", false
}

func (s *sending) TakesEmpty(string) bool      { return true }
func (s *sending) IsWorkedOn(name string) bool { return !project.Under(name, s.packages.Vendor) }
func (s *sending) Unreadable(name string)      { s.withhold(name) }

func (s *sending) withhold(name string) {
	s.noting.Lock()
	defer s.noting.Unlock()
	s.withheld = append(s.withheld, name)
}

// likelyNeeded puts the paths nearest the root first, and leaves out those that no test needs.
func (s *sending) likelyNeeded() []string {
	names := slices.DeleteFunc(s.withheld, func(name string) bool { return path.Ext(name) == ".log" || path.Base(name) == "auth.json" })
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), strings.Compare(a, b))
	})
	return names[:min(len(names), maxWithheld)]
}
