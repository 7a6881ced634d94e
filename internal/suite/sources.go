package suite

import (
	"probe/internal/project/tree"
	"probe/internal/record"
	"probe/internal/suite/notice"
	"probe/internal/suite/workspace"
	"probe/internal/tool"
)

// OpenRecords returns a call's store: the checkout's own records, those of its worktrees, and any more sources.
// ws is nil in a call that only stores what others ran, as a merge of shards does. Such a call does not fetch.
// decoded may outlive the call, and serve the next.
func OpenRecords(call *tool.Call, ws *workspace.Workspace, decoded *tree.Cache[*record.Cache], notices *notice.List, more ...record.Source) *record.Joined {
	var sources []record.Source
	if shared, isShared := call.Project.Shared(call.Config); isShared {
		worktrees := record.Worktrees{Shared: shared, Decoded: decoded, Notice: notices.Add}
		if ws != nil {
			worktrees.Snapshot = ws.Snapshot
		}
		sources = worktrees.Sources()
	}
	return record.Join(record.NewFileStore(call.Project, decoded, notices.Add), append(sources, more...)...)
}
