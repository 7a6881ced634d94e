// Package browser visits pages in Chromium, which it may keep, or in Lightpanda.
//
// Each visit has a browser context of its own. Chromium is driven over a pipe, so it listens on no port.
package browser

import (
	"context"

	"probe/internal/base/environ"
	"probe/internal/base/fault"
	"probe/internal/protocol/task"
)

// Browser does one visit at a time. The zero value is ready, and must be closed.
type Browser struct{ kept *Chromium }

// Visit returns an error only if no browser could be had.
func (b *Browser) Visit(ctx context.Context, request task.Browse, env environ.Env) (task.Browsed, error) {
	if request.Lightpanda {
		return dump(ctx, request, env)
	}
	if b.kept != nil && (!request.Keep || !b.kept.serves(request.Binary)) {
		b.Close()
	}
	if b.kept == nil {
		chromium, err := Launch(ctx, request.Binary, env)
		if err != nil {
			return task.Browsed{}, err
		}
		b.kept = chromium
	}
	t, err := b.kept.takeTab()
	if err != nil {
		b.Close()
		return task.Browsed{}, fault.New(fault.ToolFailed, "Chromium opens no page: %v. Run it again, or reinstall it.", err)
	}
	browsed := t.visit(ctx, request)
	if request.Keep {
		browsed.PID = b.kept.pid
		b.kept.replace(t)
	} else {
		b.Close()
	}
	return browsed, ctx.Err()
}

// Close ends the browser that is kept.
func (b *Browser) Close() {
	if b.kept != nil {
		b.kept.Close()
		b.kept = nil
	}
}
