package doctor

import (
	"context"

	"probe/internal/suite/notice"
	"probe/internal/suite/team"
)

// checkStore says what the team's store has for this project, if there is one.
func (e *exam) checkStore(ctx context.Context) {
	if e.settings.Store.URL == "" {
		return
	}
	var memory team.Memory
	defer memory.Forget()
	var notices notice.List
	e.call.Config = e.settings
	session, err := memory.Open(ctx, e.call, nil, &notices)
	if err != nil {
		e.require("store", "", err)
		return
	}
	defer session.Close()
	detail, ok := session.Health()
	if notices.String() != "" {
		detail += ". " + notices.String()
	}
	e.advise("store", ok, detail)
}
