package suite

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"probe/internal/base/fault"
	"probe/internal/coord"
	"probe/internal/project"
	"probe/internal/protocol/checkout"
	"probe/internal/protocol/fleet"
	"probe/internal/protocol/transfer"
	"probe/internal/record"
	"probe/internal/runner/worker"
	"probe/internal/suite/workspace"
)

// maxLooks is how often the project is read while an edit keeps falling between two reads.
const maxLooks = 3

// sharer offers a call's files to the runners on other machines. It is safe for concurrent use.
type sharer struct {
	sender *transfer.Sender

	findOrigin sync.Once
	origin     transfer.Origin
}

// share returns a workspace that has the same code as the runners get.
func (s *sharer) share(ctx context.Context, run *coord.Run, ws *workspace.Workspace, records record.Store) (*workspace.Workspace, error) {
	var finding sync.WaitGroup
	defer finding.Wait()
	finding.Go(func() {
		s.findOrigin.Do(func() {
			s.origin = transfer.OriginOf(context.WithoutCancel(ctx), ws.Project, fleet.PlainName(ws.Project, ws.Config.FleetName))
		})
	})
	choice := transfer.Choice{Toolchain: ws.Settings.Toolchain, Send: ws.Config.FleetSend, Outputs: []string{ws.Settings.Report}}
	// A store that cannot be read is reported by the call that needs it.
	if cache, err := records.Get(); err == nil {
		choice.Outputs = append(choice.Outputs, cache.Outputs...)
	}
	for look, current := 1, ws; ; look++ {
		files, err := s.sender.Snapshot(ctx, choice)
		if err != nil {
			return nil, err
		}
		edited := files.Differs(current.Snapshot.Files)
		if edited == "" {
			finding.Wait()
			files.Summary.Probe, files.Summary.Origin = checkout.Build(worker.SourceHash()), s.origin
			run.Admit(files.Summary, files)
			return current.WithUnsent(files.LeavesOut(current.Snapshot.Files)), nil
		}
		if look == maxLooks {
			return nil, fault.New(fault.Changed, "%s keeps changing, so remote runners cannot get it. Run it again when it has settled.", edited)
		}
		current, err = current.Rescan()
		if err != nil {
			return nil, err
		}
	}
}

// unsentTests names what looks like test files of the suite, and is not run because it did not travel. It may be empty.
func (f Found) unsentTests() string {
	var names []string
	for _, file := range f.Workspace.Settings.Unsent {
		isSearched := slices.ContainsFunc(f.Catalog.Folders, func(folder string) bool { return project.Under(file, path.Clean(folder)) })
		if isSearched && strings.HasSuffix(file, "Test.php") && !f.Catalog.Has(file) {
			names = append(names, file)
		}
	}
	if len(names) == 0 {
		return ""
	}
	listed, _ := Listed(names)
	return "Ignored files do not travel, so remote runners do not run " + strings.Join(listed, ", ") + ". To run such a file, name it in fleet.send."
}

// lacking says which files that did not travel may be why tests failed on a remote runner. It may be empty.
func (o *Opened) lacking() string {
	if o.shared == nil {
		return ""
	}
	return o.shared.Lacking()
}
