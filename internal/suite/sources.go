package suite

import (
	"context"

	"probe/internal/record"
	"probe/internal/suite/notice"
	"probe/internal/suite/workspace"
	"probe/internal/tool"
)

// RecordSources lists the places where a call shares records with other checkouts. ws is nil in a call that only
// stores what others ran, as a merge of shards does. Such a call does not fetch.
func RecordSources(ctx context.Context, call *tool.Call, ws *workspace.Workspace, notices *notice.List) []record.Source {
	var sources []record.Source
	return sources
}
